// The agent and the tracker each work out the guaranteed order. Both get the same random calls
// here.
//
// The agent acts on what it takes to be complete, and the tracker can only drop its facts. So the
// agent may know less than the tracker, but never more.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "capture/agent/memory/command.h"
#include "capture/agent/memory/progress.h"
#include "tests/model/script.h"

namespace bufscope::test {
namespace {

using wire::Api;
using wire::Field;

struct LatestCommand : Observer {
  void onEnqueue(const CommandPtr& enqueued) override { command = enqueued; }
  CommandPtr command;
};

struct Tally {
  std::size_t ordered = 0;
  std::size_t unordered = 0;
  std::size_t complete = 0;
  std::size_t inFlight = 0;
  std::size_t agentKnowsMore = 0;
  std::size_t agentKnowsLess = 0;
};

/// Tells the agent of each call what its hooks would, before and after the driver has it.
class TwinRun {
 public:
  TwinRun(unsigned seed, Script& script, const LatestCommand& latest, Tally& tally)
      : random_(seed), script_(script), latest_(latest), tally_(tally) {}

  void run(bool overlapping) {
    for (std::size_t count = 1 + pick(3); count > 0; --count) {
      const bool outOfOrder = pick(2) == 0;
      queues_.push_back({script_.queue(outOfOrder), outOfOrder});
    }
    for (int step = 0; step < 24; ++step) {
      const std::size_t thread = pick(returns_.size());
      returnOn(thread);
      returns_[thread] = beginCall();
      if (!overlapping || pick(2) == 0) returnOn(thread);
    }
    for (std::size_t thread = 0; thread < returns_.size(); ++thread) returnOn(thread);
    while (!unset_.empty()) setUserEvent()();
    for (const TwinQueue& queue : queues_) finish(queue)();
    compareCompletion();
  }

 private:
  /// Ends a call that has begun.
  using Return = std::function<void()>;
  struct TwinQueue {
    std::uint64_t handle;
    bool outOfOrder;
  };
  struct Twin {
    agent::CommandPtr inAgent;
    CommandPtr inTracker;
  };
  struct HeldEvent {
    std::uint64_t handle;
    CommandPtr command;  ///< Null for a user event.
  };

  static cl_event eventOf(std::uint64_t handle) { return reinterpret_cast<cl_event>(handle); }
  static cl_command_queue handleOf(const TwinQueue& queue) {
    return reinterpret_cast<cl_command_queue>(queue.handle);
  }
  std::size_t pick(std::size_t count) { return random_() % count; }

  void returnOn(std::size_t thread) {
    script_.thread = 1 + thread;
    if (const Return end = std::exchange(returns_[thread], nullptr)) end();
    compareCompletion();
  }

  /// No call may block on a user event that nobody is sure to set.
  Return beginCall() {
    const TwinQueue queue = queues_[pick(queues_.size())];
    const std::size_t choice = pick(20);
    if (choice < 9) return enqueue(queue, Api::clEnqueueReadBuffer, unset_.empty() && pick(6) == 0);
    if (choice < 11) return enqueue(queue, Api::clEnqueueMarkerWithWaitList, false);
    if (choice < 13) return enqueue(queue, Api::clEnqueueBarrierWithWaitList, false);
    if (choice == 13) return createUserEvent();
    if (choice < 16 && !unset_.empty()) return setUserEvent();
    if (choice == 16 && unset_.empty()) return finish(queue);
    if (events_.empty()) return nullptr;
    return choice == 17 ? releaseEvent() : learnOfEvent();
  }

  /// Drivers give the handles of released events out again.
  std::uint64_t newEvent() {
    return released_ != 0 ? std::exchange(released_, 0) : script_.newHandle();
  }

  Return enqueue(const TwinQueue& queue, Api api, bool blocking) {
    Fields inputs{{Field::Queue, queue.handle}, {Field::Blocking, blocking}};
    std::vector<cl_event> waits;
    for (std::size_t count = events_.empty() ? 0 : pick(3); count > 0; --count) {
      inputs.emplace_back(Field::Wait, events_[pick(events_.size())].handle);
      waits.push_back(eventOf(inputs.back().second));
    }
    const auto command = std::make_shared<agent::Command>();
    command->order = {.queue = handleOf(queue),
                      .outOfOrder = queue.outOfOrder,
                      .holdsBackQueue = api == Api::clEnqueueBarrierWithWaitList};
    agent::findPredecessors(*command, waits, api != Api::clEnqueueReadBuffer && waits.empty());
    script_.begin(api, inputs);
    return [this, command, blocking] {
      const std::uint64_t event = pick(4) != 0 ? newEvent() : 0;
      EXPECT_TRUE(agent::putInFlight(command, eventOf(event)).empty());
      if (blocking) agent::learnOf(command, learnt_);
      script_.end({{Field::Event, event}});
      if (event != 0) events_.push_back({event, latest_.command});
      twins_.push_back({command, latest_.command});
      compareOrder(twins_.back());
    };
  }

  Return finish(const TwinQueue& queue) {
    script_.begin(Api::clFinish, {{Field::Queue, queue.handle}});
    return [this, queue, ticket = agent::lastTicket()] {
      agent::learnOfQueue(handleOf(queue), ticket, learnt_);
      script_.end();
    };
  }

  Return learnOfEvent() {
    const auto [handle, command] = events_[pick(events_.size())];
    if (command ? !command->admitted : std::ranges::count(unset_, handle) != 0) return nullptr;
    const bool polls = pick(2) == 0;
    script_.begin(polls ? Api::clGetEventInfo : Api::clWaitForEvents,
                  {{polls ? Field::Event : Field::Wait, handle}});
    return [this, event = eventOf(handle), polls] {
      agent::learnOfEvent(event, learnt_);
      script_.end(polls ? Fields{{Field::Value, CL_COMPLETE}} : Fields());
    };
  }

  Return createUserEvent() {
    script_.begin(Api::clCreateUserEvent, {});
    return [this] {
      const std::uint64_t event = unset_.emplace_back(newEvent());
      agent::forgetEvent(eventOf(event));
      script_.end({{Field::Event, event}});
      events_.push_back({event, nullptr});
    };
  }

  Return setUserEvent() {
    const std::uint64_t event = unset_[pick(unset_.size())];
    std::erase(unset_, event);
    script_.begin(Api::clSetUserEventStatus, {{Field::Event, event}, {Field::Value, CL_COMPLETE}});
    return [this] { script_.end(); };
  }

  Return releaseEvent() {
    std::swap(events_[pick(events_.size())], events_.back());
    // Another thread's call may be using it.
    if (!events_.back().command || returns_[0] || returns_[1]) return nullptr;
    released_ = events_.back().handle;
    events_.pop_back();
    script_.call(Api::clReleaseEvent, {{Field::Event, released_}});
    return nullptr;
  }

  void compare(bool byAgent, bool byTracker) {
    tally_.agentKnowsMore += byAgent && !byTracker;
    tally_.agentKnowsLess += byTracker && !byAgent;
  }

  void compareCompletion() {
    for (const auto& [inAgent, inTracker] : twins_) {
      compare(inAgent->order.complete, inTracker->isComplete());
      ++(inTracker->isComplete() ? tally_.complete : tally_.inFlight);
    }
    EXPECT_EQ(learnt_.size(), std::ranges::count_if(twins_, [](const Twin& twin) {
                return twin.inAgent->order.complete;
              }));
  }

  /// What is complete precedes all that comes later, so only the commands in flight are compared.
  void compareOrder(const Twin& newest) {
    if (newest.inTracker->isComplete()) return;
    std::vector<const agent::Ordering*> followers{&newest.inAgent->order};
    for (auto twin = twins_.rbegin() + 1; twin != twins_.rend(); ++twin) {
      const agent::Ordering& order = twin->inAgent->order;
      const bool byAgent = std::ranges::any_of(followers, [&](const agent::Ordering* follower) {
        return (follower->queue == order.queue && follower->followsTickets >= order.ticket) ||
               std::ranges::count(follower->waits, twin->inAgent) != 0;
      });
      if (byAgent) followers.push_back(&order);
      if (twin->inTracker->isComplete()) continue;
      const bool byTracker = surelyPrecedes(*twin->inTracker, *newest.inTracker);
      compare(byAgent, byTracker);
      ++(byTracker ? tally_.ordered : tally_.unordered);
    }
  }

  std::mt19937 random_;
  Script& script_;
  const LatestCommand& latest_;
  Tally& tally_;
  std::vector<TwinQueue> queues_;
  std::vector<Twin> twins_;
  std::vector<HeldEvent> events_;
  std::vector<std::uint64_t> unset_;
  std::uint64_t released_ = 0;
  std::array<Return, 2> returns_;  ///< By thread.
  agent::Commands learnt_;
};

void runTwins(bool overlapping, Tally& tally) {
  constexpr unsigned kSequences = 10'000;
  constexpr unsigned kInOneProcess = 50;
  for (unsigned first = 0; first < kSequences; first += kInOneProcess) {
    LatestCommand latest;
    Script script(&latest);
    script.site = 1;
    for (unsigned seed = first; seed < first + kInOneProcess; ++seed) {
      TwinRun(seed, script, latest, tally).run(overlapping);
      ASSERT_FALSE(agent::isAnyInFlight()) << "seed " << seed;
      ASSERT_EQ(tally.agentKnowsMore, 0) << "seed " << seed;
      ASSERT_TRUE(overlapping || tally.agentKnowsLess == 0) << "seed " << seed;
    }
  }
  EXPECT_GT(std::min({tally.ordered, tally.unordered, tally.complete, tally.inFlight}), kSequences);
}

TEST(AgentAndTracker, AgreeExactlyWhileNoCallsOverlap) {
  Tally tally;
  runTwins(false, tally);
}

/// It leaves two enqueues that overlap in no order, where the tracker takes them as they began.
TEST(AgentAndTracker, TheAgentOnlyKnowsLessWhenCallsOverlap) {
  Tally tally;
  runTwins(true, tally);
  EXPECT_GT(tally.agentKnowsLess, 0);
}

}  // namespace
}  // namespace bufscope::test
