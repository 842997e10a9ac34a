#include <fmt/format.h>

#include <deque>
#include <map>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/process.h"

namespace bufscope::rules {
namespace {

class QueueBacklog : public Rule {
 public:
  using Rule::Rule;

  void onProcess(const Process& process) override { emulated_ = process.checks.emulated; }

  void onEnqueue(const CommandPtr& command) override {
    // What a user event holds back is meant to wait.
    if (!command->refused && command->gates > 1)
      queues_[command->queue->info.id].heldBackUpTo = command->inQueue.index;
  }

  void onTimed(const Command& command, Interval ran, bool estimated) override {
    if (estimated || emulated_) return;
    const Time lag = ran.start - command.call.time;
    if (lag < kLeastLag && queues_.empty()) return;
    Backlog& backlog = queues_[command.queue->info.id];
    backlog.queue = command.queue;
    auto& waiting = backlog.waiting;
    while (!waiting.empty() && waiting.front().first <= command.call.time) waiting.pop_front();
    const std::uint64_t index = command.inQueue.index;
    if (index <= backlog.heldBackUpTo) return;
    if (waiting.empty() || index >= waiting.back().second + kStride)
      waiting.emplace_back(ran.end, index);
    // A vote, so that the line which fills the queue is blamed, and not the wait at its end.
    if (backlog.votes == 0) backlog.busiest = command.call.stack;
    backlog.votes += backlog.busiest == command.call.stack ? 1 : -1;
    if (backlog.busiest != command.call.stack) return;
    const std::uint64_t ahead = index - std::min(index, waiting.front().second);
    if (ahead <= backlog.most || lag < kLeastLag) return;
    backlog.most = ahead;
    backlog.lag = lag;
    backlog.at = command.call;
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(queues_, [&](const auto& each) {
      const Backlog& backlog = each.second;
      if (!backlog.queue || backlog.queue->info.process != process.info.id) return false;
      // One that the program keeps within bounds is a small part of a long run.
      if (backlog.most >= kMany && 3 * backlog.most >= backlog.queue->length())
        report({Severity::Note, backlog.at, {}, Evidence::Measured},
               [&] { return explain(backlog); });
      return true;
    });
  }

 private:
  static constexpr std::uint64_t kMany = 500;
  static constexpr std::uint64_t kStride = 16;
  static constexpr Time kLeastLag = 10'000'000;

  struct Backlog {
    LocalPtr<const Queue> queue;
    /// The end and the index of some commands that had not ended at the latest one's enqueue.
    std::deque<std::pair<Time, std::uint64_t>> waiting;
    std::uint64_t heldBackUpTo = 0;
    std::uint64_t most = 0;
    Time lag = 0;
    StackId busiest{};
    std::int64_t votes = 0;
    Moment at;
  };

  static Explanation explain(const Backlog& backlog) {
    return {.title = "The host enqueues much faster than the device runs",
            .message = fmt::format(
                "At least {} of the {} on {} were waiting at once, and this one started {} after "
                "its enqueue. The driver holds memory for each, and the latency keeps growing.",
                countText(backlog.most), counted(backlog.queue->length(), "command"),
                named(*backlog.queue), durationText(backlog.lag)),
            .fix =
                "Limit the backlog: wait for the event of an earlier iteration before you enqueue "
                "the next."};
  }

  std::map<QueueId, Backlog> queues_;
  bool emulated_ = false;
};

}  // namespace

RuleKind queue_backlog() {
  return {.id = "queue-backlog",
          .severity = Severity::Note,
          .summary = "The host enqueues faster than the device works, and never waits.",
          .explanation =
              "By the device's own times, 500 or more commands of one queue, and a third of all "
              "that it gets, wait at once, and for 10 ms or longer. It needs device times, and is "
              "not checked under emulation.",
          .lookAlikes =
              "A device that keeps up, though the program never waits. Batches with a wait between "
              "them. Commands that a user event holds back.",
          .fix = "Wait for an earlier command now and then.",
          .drivers =
              "Some drivers block the enqueue when their ring is full. Others grow until memory "
              "runs out.",
          .spec = "Command-Queues",
          .make = makeRule<QueueBacklog>};
}

}  // namespace bufscope::rules
