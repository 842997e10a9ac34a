// Random multi-queue programs, against a graph with an edge for each guarantee of the
// specification.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "tests/model/script.h"

namespace bufscope::test {
namespace {

using wire::Api;
using wire::Field;
using wire::Kind;

/// Nodes are host calls and commands. Nothing is clever here on purpose.
class Oracle {
 public:
  int add() {
    edges_.emplace_back();
    return static_cast<int>(edges_.size()) - 1;
  }
  /// A new point in the host's one sequence.
  int hostStep() {
    const int step = add();
    if (lastStep_ >= 0) link(lastStep_, step);
    return lastStep_ = step;
  }
  void link(int from, int to) { edges_[from].push_back(to); }

  std::vector<bool> reachableFrom(int start) const {
    std::vector<bool> reached(edges_.size());
    for (std::vector<int> open{start}; !open.empty();) {
      const int node = open.back();
      open.pop_back();
      for (const int next : edges_[node])
        if (!reached[next]) {
          reached[next] = true;
          open.push_back(next);
        }
    }
    return reached;
  }

 private:
  std::vector<std::vector<int>> edges_;
  int lastStep_ = -1;
};

struct Enqueued {
  CallId call{};
  int node = 0;
  int queue = -1;  ///< -1 for a user event.
  std::uint64_t event = 0;
  bool isBarrier = false;
  int buffer = -1;
  Region range;
  bool writes = false;

  bool conflictsWith(const Enqueued& other) const {
    return buffer >= 0 && buffer == other.buffer && (writes || other.writes) &&
           range.offset < other.range.end() && other.range.offset < range.end();
  }
};

struct Style {
  bool userEvents = false;
  bool correct = false;  ///< Each command waits for all that it conflicts with; maps come in too.
};

class RandomProgram {
 public:
  RandomProgram(unsigned seed, Style style, Script& script)
      : random_(seed), style_(style), script_(script) {
    for (int i = pick(3) + 1; i >= 0; --i) {
      outOfOrder_.push_back(pick(2) == 0);
      queues_.push_back(script.queue(outOfOrder_.back()));
    }
    for (int i = 0; i < 3; ++i) buffers_.push_back(script.buffer());
    for (int step = 0; step < 70; ++step) {
      script.thread = 1 + pick(2);
      takeStep(pick(20));
    }
    while (!unset_.empty()) setUserEvent();
  }

  Oracle oracle;
  std::vector<Enqueued> all;

 private:
  int pick(std::size_t count) { return static_cast<int>(random_() % count); }

  void takeStep(int choice) {
    const int queue = pick(queues_.size());
    if (choice < 11) return transfer(queue);
    if (choice < 14)
      return enqueue(
          queue,
          choice == 11 ? Api::clEnqueueMarkerWithWaitList : Api::clEnqueueBarrierWithWaitList, {},
          {});
    if (choice == 14) return finish(queue);
    if (choice == 15) return learnOfOne();
    if (choice == 16 && style_.correct) return mapAndUnmap(queue);
    if (choice < 18 && style_.userEvents) return addUserEvent();
    if (!unset_.empty()) setUserEvent();
  }

  bool isGated(int node) const {
    return std::ranges::any_of(unset_, [&](std::size_t index) {
      return all[index].node == node || oracle.reachableFrom(all[index].node)[node];
    });
  }

  void enqueue(int queue, Api api, Enqueued command, Fields inputs, Fields outputs = {}) {
    command.node = oracle.add();
    command.queue = queue;
    command.event = script_.newHandle();
    command.isBarrier = api == Api::clEnqueueBarrierWithWaitList;
    oracle.link(oracle.hostStep(), command.node);

    std::vector<const Enqueued*> waits;
    for (int i = all.empty() ? 0 : pick(3); i > 0; --i) waits.push_back(&all[pick(all.size())]);
    const bool synchronises = command.isBarrier || api == Api::clEnqueueMarkerWithWaitList;
    for (const Enqueued& earlier : all)
      if (earlier.queue == queue &&
          (!outOfOrder_[queue] || earlier.isBarrier || (synchronises && waits.empty())))
        oracle.link(earlier.node, command.node);
    for (const Enqueued* wait : waits) oracle.link(wait->node, command.node);
    // Newest first, so that most conflicts are covered by a longer way round and not by an event.
    for (auto earlier = all.rbegin(); style_.correct && earlier != all.rend(); ++earlier) {
      if (!earlier->conflictsWith(command) || oracle.reachableFrom(earlier->node)[command.node])
        continue;
      waits.push_back(&*earlier);
      oracle.link(earlier->node, command.node);
    }
    for (const Enqueued* wait : waits) inputs.emplace_back(Field::Wait, wait->event);

    const bool blocks = !synchronises && api != Api::clEnqueueUnmapMemObject && pick(8) == 0 &&
                        !isGated(command.node);
    inputs.insert(inputs.begin(), {{Field::Queue, queues_[queue]}, {Field::Blocking, blocks}});
    outputs.emplace_back(Field::Event, command.event);
    command.call = script_.call(api, inputs, outputs);
    if (blocks) oracle.link(command.node, oracle.hostStep());
    script_.call(Api::clFlush, {{Field::Queue, queues_[queue]}});
    all.push_back(command);
  }

  void transfer(int queue) {
    const Enqueued command{
        .buffer = pick(buffers_.size()),
        .range = {std::uint64_t{16} * pick(3), std::uint64_t{16} * (1 + pick(2))},
        .writes = pick(2) == 0};
    enqueue(
        queue, command.writes ? Api::clEnqueueWriteBuffer : Api::clEnqueueReadBuffer, command,
        {{command.writes ? Field::Destination : Field::Source, buffers_[command.buffer]},
         {command.writes ? Field::DestinationOffset : Field::SourceOffset, command.range.offset},
         {Field::Size, command.range.rowBytes}});
  }

  void mapAndUnmap(int queue) {
    const Enqueued whole{.buffer = pick(buffers_.size()), .range = {0, 64}, .writes = true};
    const std::uint64_t memory = buffers_[whole.buffer];
    enqueue(queue, Api::clEnqueueMapBuffer, whole,
            {{Field::Memory, memory},
             {Field::Flags, CL_MAP_WRITE},
             {Field::Offset, 0},
             {Field::Size, 64}},
            {{Field::Pointer, memory << 8}});
    enqueue(pick(queues_.size()), Api::clEnqueueUnmapMemObject, whole,
            {{Field::Memory, memory}, {Field::Pointer, memory << 8}});
  }

  void finish(int queue) {
    for (const Enqueued& command : all)
      if (command.queue == queue && isGated(command.node)) return;
    script_.call(Api::clFinish, {{Field::Queue, queues_[queue]}});
    const int step = oracle.hostStep();
    for (const Enqueued& command : all)
      if (command.queue == queue) oracle.link(command.node, step);
  }

  void learnOfOne() {
    if (all.empty()) return;
    const Enqueued& command = all[pick(all.size())];
    if (isGated(command.node)) return;
    const int way = pick(3);
    if (way == 0) script_.call(Api::clWaitForEvents, {{Field::Wait, command.event}});
    if (way == 1)
      script_.call(Api::clGetEventInfo, {{Field::Event, command.event}},
                   {{Field::Value, CL_COMPLETE}});
    if (way == 2) {
      const std::uint64_t id = script_.newHandle();
      script_.call(Api::clSetEventCallback, {{Field::Event, command.event}, {Field::Callback, id}});
      script_.record(Kind::CallbackBegin, {{Field::Callback, id}});
      script_.record(Kind::CallbackEnd);
    }
    oracle.link(command.node, oracle.hostStep());
  }

  void addUserEvent() {
    unset_.push_back(all.size());
    all.push_back({.node = oracle.add(), .event = script_.newHandle()});
    script_.call(Api::clCreateUserEvent, {}, {{Field::Event, all.back().event}});
  }

  void setUserEvent() {
    const auto chosen = unset_.begin() + pick(unset_.size());
    script_.call(Api::clSetUserEventStatus,
                 {{Field::Event, all[*chosen].event}, {Field::Value, CL_COMPLETE}});
    oracle.link(oracle.hostStep(), all[*chosen].node);
    unset_.erase(chosen);
  }

  std::mt19937 random_;
  Style style_;
  Script& script_;
  std::vector<std::uint64_t> queues_;
  std::vector<bool> outOfOrder_;
  std::vector<std::uint64_t> buffers_;
  std::vector<std::size_t> unset_;
};

/// Asks the tracker about every pair, at the moment that rules ask.
struct PairRecorder : Observer {
  void onAdmit(const CommandPtr& command) override {
    for (const CommandPtr& earlier : admitted)
      if (precedes(*earlier, *command)) ordered.emplace(earlier->call.call, command->call.call);
    admitted.push_back(command);
  }
  std::vector<CommandPtr> admitted;
  std::set<std::pair<CallId, CallId>> ordered;
};

constexpr unsigned kSeeds = 120;

TEST(Order, AgreesWithTheOracleOnEveryPair) {
  std::size_t pairs = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    PairRecorder recorder;
    Script script(&recorder);
    const RandomProgram program(seed, {.userEvents = seed % 2 == 0}, script);
    std::set<std::pair<CallId, CallId>> expected;
    for (const Enqueued& first : program.all) {
      const std::vector<bool> reached = program.oracle.reachableFrom(first.node);
      for (const Enqueued& second : program.all)
        if (first.queue >= 0 && second.queue >= 0 && reached[second.node])
          expected.emplace(first.call, second.call);
    }
    ASSERT_EQ(recorder.ordered, expected) << "seed " << seed;
    pairs += expected.size();
  }
  EXPECT_GT(pairs, 10'000);
}

TEST(Order, UnorderedAccessIsReportedAtJustTheCommandsThatRace) {
  std::size_t races = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Script script;
    const RandomProgram program(seed, {}, script);
    std::set<CallId> expected;
    for (const Enqueued& first : program.all) {
      const std::vector<bool> reached = program.oracle.reachableFrom(first.node);
      for (const Enqueued& second : program.all)
        if (first.call < second.call && first.conflictsWith(second) && !reached[second.node])
          expected.insert(second.call);
    }
    EXPECT_THAT(script.faults(), testing::Each("unordered-access"));
    ASSERT_EQ(script.blamed, expected) << "seed " << seed;
    races += expected.size();
  }
  EXPECT_GT(races, 100);
}

TEST(Order, ProgramsThatAreCorrectByConstructionGetNothing) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Script script;
    const RandomProgram program(seed, {.userEvents = seed % 2 == 0, .correct = true}, script);
    ASSERT_THAT(script.faults(), testing::IsEmpty()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace bufscope::test
