#include <algorithm>
#include <unordered_map>

#include "model/rules/repeated_cost_rule.h"

namespace bufscope::rules {
namespace {

struct BlockTally {
  std::string function;
  std::string behind;  ///< The earlier command that held a call up, if one did.
  Moment earlier;
  Recurrence chances;  ///< Calls that had something to wait for.
  std::uint64_t blocked = 0;
  std::uint64_t untimed = 0;
  Recurrence::Sum lost;
};

class BlockingAsyncCall : public RepeatedCostRule<BlockTally> {
 public:
  using RepeatedCostRule::RepeatedCostRule;

  void onWait(const Call& call, std::span<const NodePtr> /*awaited*/) override {
    lastWait_ = {call.time, call.end};
  }

  void onTimed(const Command& command, Interval interval, bool estimated) override {
    if (command.returned == kOpenEnd) return;
    if (estimated) {
      if (promisesToReturn(command)) judgeUntimed(command);
      return;
    }
    Latest& latest = latest_[command.queue->info.id];
    if (promisesToReturn(command)) judgeTimed(command, interval, latest);
    // A brief command behind a long one is not what anyone waits for.
    if (interval.end - interval.start >= kNoticeable && !command.queue->order.outOfOrder)
      latest = {command.call, command.kernel, interval.end};
  }

  void onRelease(Object& object, const Moment& /*moment*/) override {
    if (object.type == ObjectType::Queue && !object.isHeld())
      latest_.erase(static_cast<Queue&>(object).info.id);
  }

 private:
  /// Far above what an enqueue costs, and above the error in placing device times.
  static constexpr Time kNoticeable = 200'000;
  static constexpr Time kClockError = 20'000;
  /// Longer than a scheduler keeps a thread waiting, so that one such call is enough.
  static constexpr Time kUnmistakable = 200'000'000;
  static constexpr std::uint64_t kFewestCalls = 5;

  struct Latest {
    Moment at;
    LocalPtr<const KernelSignature> kernel;
    Time end = 0;
  };

  static bool promisesToReturn(const Command& command) {
    const auto parameters = wire::infoOf(command.call.api).parameters();
    return !command.blocking && command.action() != wire::Action::Launch &&
           std::ranges::find(parameters, wire::Field::Blocking, &wire::Parameter::field) !=
               parameters.end();
  }

  void judgeTimed(const Command& command, Interval ran, const Latest& latest) {
    const Time called = command.call.time;
    const bool isBehind = latest.at.call < command.call.call && latest.end - called >= kNoticeable;
    const Time awaited = isBehind ? latest.end : ran.end;
    if (awaited - called < kNoticeable) return;
    BlockTally& tally = tallyAt(command.call);
    tally.chances.add(called);
    if (command.returned + kClockError < awaited) return;
    if (isBehind && tally.behind.empty()) {
      tally.behind = latest.kernel ? "kernel '" + latest.kernel->name + "'"
                                   : std::string(latest.at.function());
      tally.earlier = latest.at;
    }
    count(tally, command);
  }

  /// Without device times, a slow call shows itself by leaving its wait nothing to do.
  void judgeUntimed(const Command& command) {
    if (command.knownComplete != lastWait_.end || lastWait_.end == kOpenEnd) return;
    const Time inCall = command.returned - command.call.time;
    const Time inWait = lastWait_.end - lastWait_.start;
    if (inCall + inWait < 5 * kNoticeable) return;
    BlockTally& tally = tallyAt(command.call);
    tally.chances.add(command.call.time);
    if (inWait > inCall / 10) return;
    ++tally.untimed;
    count(tally, command);
  }

  void count(BlockTally& tally, const Command& command) {
    if (tally.blocked++ == 0) tally.function = command.call.function();
    tally.lost.add(command.returned - command.call.time);
    occur(command.queue->info.process, command.call,
          command.uses.empty() ? nullptr : command.uses.front().memory);
  }

  /// A driver that blocks does so every time. A thread that loses its core does not.
  bool isConvincing(const BlockTally& tally) const override {
    if (10 * tally.blocked < 9 * tally.chances.count()) return false;
    return tally.lost.longest >= kUnmistakable ||
           (tally.blocked >= kFewestCalls && tally.chances.isWorth(tally.lost.usual()));
  }

  Evidence evidenceOf(const BlockTally& tally) const override {
    return 2 * tally.untimed > tally.blocked ? Evidence::Inferred : Evidence::Measured;
  }

  Explanation explain(const BlockTally& tally) const override {
    const std::string until =
        evidenceOf(tally) == Evidence::Inferred
            ? "so late that its command had already finished (the driver gave no device times)"
        : tally.behind.empty()
            ? "only when its own command had finished"
            : "only after earlier work, such as " + tally.behind + ", had finished";
    return {.title = tally.function + " blocks although it is non-blocking (CL_FALSE)",
            .message = fmt::format(
                "{} was called with CL_FALSE, but {} of {} it returned {}. Not blocking would give "
                "this thread up to {} for other work, {} per call.",
                tally.function, countText(tally.blocked), counted(tally.chances.count(), "time"),
                until, durationText(tally.lost.all),
                durationText(tally.lost.all / static_cast<Time>(tally.blocked))),
            .fix =
                "Do the host's other work before this call, or make the call from a thread and "
                "a queue of its own.",
            .related = {{"it waits for this", tally.earlier}}};
  }

  std::unordered_map<QueueId, Latest> latest_;
  Interval lastWait_;
};

}  // namespace

RuleKind blocking_async_call() {
  return {
      .id = "blocking-async-call",
      .severity = Severity::Note,
      .summary =
          "A non-blocking call (CL_FALSE) returns only after earlier work or its own command has "
          "finished.",
      .explanation =
          "The host cannot work meanwhile, so a pipeline that was written to overlap does not. It "
          "is reported where nine in ten of the calls that had something to wait for did wait, "
          "from five calls, 1 ms and 1% of the loop, or from one call of 200 ms.",
      .lookAlikes = "A call that is slow now and then, because its thread was preempted.",
      .fix = "Do other work before the call, or make it from a thread and a queue of its own.",
      .drivers =
          "Vivante's on the i.MX8 blocks in reads and maps. Discrete GPUs may block in transfers "
          "to or from memory that is not pinned.",
      .spec = "Reading, Writing and Copying Buffer Objects",
      .precedence = Precedence::Last,
      .make = makeRule<BlockingAsyncCall>};
}

}  // namespace bufscope::rules
