#include <algorithm>
#include <deque>
#include <map>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class MissingFlush : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused) return;
    for (const CommandPtr& producer : command->waits) {
      if (!producer->queue || producer->queue == command->queue || isSubmitted(*producer)) continue;
      edges_.push_back({producer, command});
      if (edges_.size() <= kMaxEdges) continue;
      if (!isSubmitted(*edges_.front().producer)) omit(Omission::ManyUnflushed);
      edges_.pop_front();
    }
  }

  void onWait(const Call& wait, std::span<const NodePtr> targets) override {
    std::erase_if(edges_, [&](const Edge& edge) {
      if (isSubmitted(*edge.producer)) return true;
      const bool needed = std::ranges::any_of(targets, [&edge](const NodePtr& target) {
        return target == edge.consumer ||
               (!target->isComplete() && surelyPrecedes(*edge.consumer, *target));
      });
      if (needed) blocked(edge, wait);
      return needed;
    });
  }

  void onFlush(const Queue& queue, const Moment& flush) override {
    Flushers& flushers = flushers_[queue.info.id];
    flushers.several |= flushers.last != ThreadId{} && flushers.last != flush.thread;
    flushers.last = flush.thread;
    std::erase_if(suspectWaits_, [&](const SuspectWait& suspectWait) {
      return suspectWait.edge.producer->queue.get() == &queue &&
             suspectWait.wait.thread != flush.thread;
    });
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(suspectWaits_, [&](const SuspectWait& suspectWait) {
      if (suspectWait.edge.producer->queue->info.process != process.info.id) return false;
      // One that got through just before the program was cut off may have had its flush coming.
      if (process.endedOrderly || !suspectWait.returned) blame(suspectWait.edge, suspectWait.wait);
      return true;
    });
  }

 private:
  static constexpr std::size_t kMaxEdges = 1024;

  struct Edge {
    CommandPtr producer;
    CommandPtr consumer;
  };
  struct SuspectWait {
    Edge edge;
    Moment wait;
    bool returned;
  };
  struct Flushers {
    ThreadId last{};
    bool several = false;
  };

  static bool isSubmitted(const Command& command) {
    return command.isComplete() || command.queue->flushedUpTo >= command.inQueue.index;
  }

  /// The flush has no deadline, so another thread that works with the queue may yet make it.
  void blocked(const Edge& edge, const Call& wait) {
    const Flushers& flushers = flushers_[edge.producer->queue->info.id];
    const bool othersMayFlush = edge.producer->call.thread != wait.thread || flushers.several ||
                                (flushers.last != ThreadId{} && flushers.last != wait.thread);
    if (!othersMayFlush)
      blame(edge, wait);
    else if (suspectWaits_.size() < kMaxEdges)
      suspectWaits_.push_back({edge, wait, wait.end != kOpenEnd});
    else
      omit(Omission::ManyUnflushed);
  }

  void blame(const Edge& edge, const Moment& wait) {
    const Command& producer = *edge.producer;
    report({Severity::Warning, edge.consumer->call}, [&] {
      return Explanation{
          .title = "A command waits for a queue that is not flushed",
          .message =
              fmt::format("{} on {} waits for {} on {}, which has not been flushed. The host then "
                          "blocks in {}, for ever on a driver that submits only at a flush.",
                          capitalised(named(*edge.consumer)), named(*edge.consumer->queue),
                          named(producer), named(*producer.queue), wait.function()),
          .fix = fmt::format("Call clFlush on {} after the enqueue at {}.", named(*producer.queue),
                             place(producer.call)),
          .related = {{"the awaited command is enqueued here", producer.call},
                      {"the host blocks here", wait}}};
    });
  }

  std::deque<Edge> edges_;
  std::vector<SuspectWait> suspectWaits_;
  std::map<QueueId, Flushers> flushers_;
};

}  // namespace

RuleKind missing_flush() {
  return {.id = "missing-flush",
          .severity = Severity::Warning,
          .summary = "The host blocks on a command that waits for a queue that nobody has flushed.",
          .explanation =
              "A blocking call flushes its own queue only. If its command waits for an event of "
              "another "
              "queue, the program must flush that one, or the command may never be submitted.",
          .lookAlikes =
              "A flush after the waiting command was enqueued, or by another thread. An implicit "
              "flush: "
              "a blocking call, clFinish, clWaitForEvents or clReleaseCommandQueue. User events.",
          .fix = "Call clFlush on the queue that the event comes from.",
          .drivers = "PoCL submits commands at once and hides it. Rusticl 22.3 hangs.",
          .spec = "Flush and Finish",
          .make = makeRule<MissingFlush>};
}

}  // namespace bufscope::rules
