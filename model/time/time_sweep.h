#pragma once

#include <deque>
#include <vector>

#include "model/data/time_split.h"
#include "model/track/observer.h"

namespace bufscope {

/// Gives each instant of a run to one TimePart, and splits each blocking call. Device times come
/// late and in any order, so it works in batches, up to the oldest thing whose times are to come.
class TimeSweep : public Observer {
 public:
  /// What a command does with its time.
  struct Work {
    TimePart part{};
    /// Not 0 for OtherCommands that later evidence may explain. The sink chooses the number.
    std::uint32_t doubt = 0;
  };
  struct Wait {
    Moment call;
    ProcessId process{};
    Time end = 0;
    Time earlier = 0;
    bool isSplit = true;
    LocalPtr<const Command> behind;  ///< The earlier command that ran longest meanwhile.
    Time behindRan = 0;
  };

  /// Apart from workOf(), these come in order of time. `sums` count from the start of the run.
  class Sink {
   public:
    virtual ~Sink() = default;
    virtual Work workOf(const Command& command) = 0;
    virtual void addWait(const Wait& wait, const TimeParts& sums) = 0;
    virtual void addMark(Time time, const TimeParts& sums) = 0;
    virtual void addDoubtful(std::uint32_t doubt, Time duration) = 0;
  };

  explicit TimeSweep(Sink& sink) : sink_(sink) {}

  void onCallBegin(const Process& process, const Call& call) override;
  void onCallEnd(const Call& call) override;
  void onEnqueue(const CommandPtr& command) override;
  void onTimed(const Command& command, Interval interval, bool estimated) override;
  void onObservation(const Observation& seen) override;
  void onCacheRequest(const CacheRequest& request) override;
  void onFrameMark(Time time) override;
  void onProcessEnd(const Process& process) override;

  /// Tells the sink of all that is settled, or at the end of the stream of everything.
  void advance(bool toEnd);

 private:
  static constexpr Time kHoldsHostUp = 200'000;
  static constexpr std::size_t kBatch = 512;
  /// Past these, it goes on without what is still to come.
  static constexpr std::size_t kMostEdges = 1 << 18;
  static constexpr std::size_t kMostUntimed = 1 << 16;

  /// A wait, or else something that runs.
  struct Stretch {
    Work work;
    Time began = 0;
    LocalPtr<const Command> command;
    LocalPtr<Wait> wait;
  };
  /// Small and plain, since they are sorted.
  struct Edge {
    /// In the order in which they count at one instant.
    enum class Type : std::uint8_t { WaitBegins, Begins, Ends, WaitEnds, Mark };

    Time time = 0;
    Type type{};
    std::uint32_t stretch = 0;
  };
  struct OpenCall {
    CallId call{};
    ProcessId process{};
    Time since = kOpenEnd;
  };

  void add(Interval interval, Work work, LocalPtr<const Command> command);
  void add(Interval interval, Stretch stretch);
  void advanceIfDue();
  Time settledUntil();
  void spendUntil(Time time);
  void pass(const Edge& edge);
  void endCommand(const Stretch& stretch, Time end);

  Sink& sink_;
  std::vector<Edge> edges_;
  std::vector<Stretch> stretches_;
  std::vector<std::uint32_t> freeStretches_;
  std::size_t advanceAt_ = kBatch;
  std::deque<CommandPtr> untimed_;
  std::vector<OpenCall> openCalls_;  ///< The outermost, by thread.
  Time lastReturn_ = 0;

  Time position_ = 0;
  TimeParts sums_;
  std::array<std::int64_t, kTimeParts> running_{};
  std::uint32_t doubt_ = 0;
  std::vector<Wait*> waits_;
};

}  // namespace bufscope
