#include <algorithm>

#include "model/rules/repeated_cost_rule.h"

namespace bufscope::rules {
namespace {

/// Tells a loop that a timer or a camera paces, and that overlap would make no faster: some call of
/// the host's keeps its beat, however the return of the wait before it varies.
class Beat {
 public:
  /// `times` are the wait's return, and then the calls up to the next launch.
  void add(const std::vector<Time>& times) {
    if (times.size() != points_.size()) {
      points_.assign(times.size(), {});
      rounds_ = 0;
    }
    ++rounds_;
    Time waitsWobble = 0;
    for (std::size_t i = 0; i < times.size(); ++i) {
      Point& point = points_[i];
      const Time period = times[i] - std::exchange(point.time, times[i]);
      const Time wobble = std::abs(period - std::exchange(point.period, period));
      if (i == 0) waitsWobble = wobble;
      if (rounds_ > 2 && wobble < waitsWobble / 3) ++point.steady;
    }
  }
  bool isKept() const {
    return rounds_ > 4 && std::ranges::any_of(points_, [this](const Point& point) {
             return 2 * point.steady >= rounds_ - 2;
           });
  }

 private:
  struct Point {
    Time time = 0;
    Time period = 0;
    std::uint64_t steady = 0;
  };
  std::vector<Point> points_;
  std::uint64_t rounds_ = 0;
};

struct TurnTally {
  Beat beat;
  std::string buffer;
  Moment launch;
  std::uint64_t rounds = 0;
  std::uint64_t serialRounds = 0;  ///< The sums below are over these.
  std::uint64_t untimedRounds = 0;
  Time host = 0;
  Time device = 0;
  Time elapsed = 0;
  Time saving = 0;
};

/// A round is the device's turn, from a launch until none is in flight, and then the host's. That
/// follows from the calls, so a busy machine changes the lengths of the turns but not their order.
class SerialPipeline : public RepeatedCostRule<TurnTally> {
 public:
  using RepeatedCostRule::RepeatedCostRule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused || command->uses.empty()) return;
    Pipeline& pipeline = pipelines_[command->queue->info.process];
    if (!computes(*command)) {
      if (command->action() == wire::Action::Map || command->hostAddress != 0)
        note(pipeline.round.ofHost, command->uses.front().memory);
      return;
    }
    if (command->isComplete()) return;
    if (pipeline.inFlight++ == 0) beginDevicesTurn(pipeline, *command);
    ++pipeline.round.launches;
    for (const Use& use : command->uses) note(pipeline.round.ofDevice, use.memory);
  }

  void onComplete(const Command& command) override {
    if (!computes(command) || command.uses.empty() || command.returned == kOpenEnd) return;
    Pipeline& pipeline = pipelines_[command.queue->info.process];
    if (pipeline.inFlight == 0 || --pipeline.inFlight != 0) return;
    pipeline.round.inFlight += command.knownComplete - pipeline.turnBegan;
    pipeline.turnBegan = command.knownComplete;
    pipeline.transferring = 0;
  }

  void onTimed(const Command& command, Interval interval, bool estimated) override {
    if (!computes(command) || command.uses.empty() || estimated) return;
    Round& round = pipelines_[command.queue->info.process].round;
    if (command.call.call < round.launch.call) return;
    ++round.timedLaunches;
    round.kernels += interval.end - interval.start;
  }

  void onCallEnd(const Call& call) override {
    // Some drivers do the work inside an enqueue or a flush.
    if (!call.blocks && !call.command && call.action() != wire::Action::Flush) return;
    Pipeline& pipeline = pipelines_[call.process];
    const bool endsTurn = pipeline.inFlight == 0 && pipeline.turnBegan > call.time;
    if (pipeline.inFlight == 0 && !endsTurn) {
      pipeline.transferring += call.end - call.time;
      std::vector<Time>& beats = pipeline.round.beats;
      if (!beats.empty() && beats.size() < kMostBeats) beats.push_back(call.time);
      return;
    }
    pipeline.round.waiting += call.end - call.time;
    if (!endsTurn || !call.blocks) return;
    pipeline.round.wait = call;
    pipeline.round.beats = {call.end};
    pipeline.turnBegan = call.end;
  }

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind == wire::FactKind::OwnTime) ownTime_ += seen.when.end - seen.when.start;
  }

  void onProcessEnd(const Process& process) override {
    pipelines_.erase(process.info.id);
    RepeatedCostRule::onProcessEnd(process);
  }

 private:
  /// Handing work over costs about as much as overlapping a shorter turn would save.
  static constexpr Time kShortestTurn = 500'000;
  static constexpr std::uint64_t kFewestRounds = 12;
  static constexpr Time kLeastSaving = 5'000'000;
  static constexpr Time kLeastPercent = 2;
  /// A long turn of the host's is often spent asleep, so hiding a short one behind it gains less.
  static constexpr Time kLeastPercentBehindHost = 10;
  static constexpr std::size_t kMostBuffers = 32;
  static constexpr std::size_t kMostBeats = 16;

  struct Round {
    Moment launch;
    Moment wait;
    std::uint64_t launches = 0;
    std::uint64_t timedLaunches = 0;
    Time kernels = 0;
    Time inFlight = 0;
    Time waiting = 0;
    std::vector<Time> beats;
    std::vector<MemoryPtr> ofHost;
    std::vector<MemoryPtr> ofDevice;
  };
  struct Pipeline {
    Round round;
    Round previous;
    std::uint64_t inFlight = 0;
    Time turnBegan = 0;
    Time transferring = 0;  ///< In the host's turn.
    Time ownTimeBefore = 0;
  };

  static bool computes(const Command& command) {
    return command.action() == wire::Action::Launch || command.action() == wire::Action::Replay;
  }
  static bool lists(const std::vector<MemoryPtr>& list, const MemoryPtr& memory) {
    return std::ranges::find(list, memory) != list.end();
  }
  static void note(std::vector<MemoryPtr>& list, const MemoryPtr& memory) {
    if (list.size() < kMostBuffers && !lists(list, memory)) list.push_back(memory);
  }

  void beginDevicesTurn(Pipeline& pipeline, const Command& launch) {
    const Time own = ownTime_ - std::exchange(pipeline.ownTimeBefore, ownTime_);
    const Time host = launch.call.time - pipeline.turnBegan - pipeline.transferring - own;
    pipeline.turnBegan = launch.call.time;
    // Stages with a wait after each are one turn of the device's.
    if (host < kShortestTurn && pipeline.round.launches != 0) return;
    if (pipeline.round.wait.call != CallId{}) judgeRound(pipeline, launch, host);
    pipeline.previous = std::exchange(pipeline.round, {.launch = launch.call});
  }

  /// The largest that both sides use, and that the host used in the round before as well.
  static MemoryPtr contested(const Pipeline& pipeline) {
    MemoryPtr largest;
    for (const MemoryPtr& memory : pipeline.round.ofHost)
      if (lists(pipeline.round.ofDevice, memory) && lists(pipeline.previous.ofHost, memory) &&
          (!largest || memory->info.bytes > largest->info.bytes))
        largest = memory;
    return largest;
  }

  void judgeRound(Pipeline& pipeline, const Command& next, Time host) {
    Round& round = pipeline.round;
    TurnTally& tally = tallyAt(round.wait);
    ++tally.rounds;
    round.beats.push_back(next.call.time);
    tally.beat.add(round.beats);
    const bool timed = round.timedLaunches == round.launches;
    const Time device = timed ? std::min(round.kernels, round.waiting) : round.waiting;
    const Time together = round.inFlight - round.waiting;
    const Time saving = std::min(host, device);
    const MemoryPtr memory = contested(pipeline);
    // Pauses that fall anywhere in the loop are the scheduler's, and no turns.
    if (!memory || round.launches != pipeline.previous.launches || device < kShortestTurn ||
        together > saving / 2)
      return;
    if (tally.serialRounds++ == 0) {
      tally.buffer = named(*memory);
      tally.launch = round.launch;
    }
    tally.untimedRounds += timed ? 0 : 1;
    tally.host += host;
    tally.device += device;
    tally.elapsed += next.call.time - round.launch.time;
    tally.saving += saving;
    occur(next.queue->info.process, round.wait, memory);
  }

  bool isConvincing(const TurnTally& tally) const override {
    const Time percent = tally.host > tally.device ? kLeastPercentBehindHost : kLeastPercent;
    return !tally.beat.isKept() && tally.serialRounds >= kFewestRounds &&
           2 * tally.serialRounds > tally.rounds && tally.saving >= kLeastSaving &&
           tally.saving >= tally.elapsed / 100 * percent;
  }

  Evidence evidenceOf(const TurnTally& tally) const override {
    return 2 * tally.untimedRounds > tally.serialRounds ? Evidence::Inferred : Evidence::Measured;
  }

  Explanation explain(const TurnTally& tally) const override {
    const auto each = [&tally](Time sum) {
      return durationText(sum / static_cast<Time>(tally.serialRounds));
    };
    return {.title = "Host and device never work at the same time on " + tally.buffer,
            .message = fmt::format(
                "In each of {} the host waits {} for kernels, and then the device is idle for {} "
                "while the host works or sleeps. Overlapping the two would save up to {} of every "
                "{}, or {} in total.",
                counted(tally.serialRounds, "iteration"), each(tally.device), each(tally.host),
                each(tally.saving), each(tally.elapsed), durationText(tally.saving)),
            .fix =
                "Unless each iteration needs the previous result, alternate between two buffers "
                "(double buffering), and wait for one only after the other's kernels have been "
                "flushed.",
            .related = {{"the device's work begins here", tally.launch}}};
  }

  std::map<ProcessId, Pipeline> pipelines_;
  Time ownTime_ = 0;
};

}  // namespace

RuleKind serial_pipeline() {
  return {
      .id = "serial-pipeline",
      .severity = Severity::Note,
      .summary = "Host and device take turns on one buffer, and never work at the same time.",
      .explanation =
          "In most iterations of a loop the host waits until no kernel is in flight, and then "
          "spends at least 0.5 ms before it launches the next on the same buffer. Overlapping them "
          "would hide the shorter of the two. It is reported after 12 iterations, if that saves 5 "
          "ms and 2% of their time, or 10% if the host's part is the longer. The calls do not show "
          "whether the host works or sleeps.",
      .lookAlikes =
          "A loop that keeps a kernel in flight while the host works, one in which either part is "
          "short, and one that a timer or a camera paces.",
      .fix =
          "Alternate between two buffers, so that the host fills one while kernels use the other.",
      .drivers = "All drivers are affected. On a CPU driver the gain needs a spare core.",
      .spec = "Flush and Finish",
      .precedence = Precedence::Last,
      .make = makeRule<SerialPipeline>};
}

}  // namespace bufscope::rules
