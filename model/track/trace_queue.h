#pragma once

#include <deque>
#include <map>
#include <set>

#include "model/track/process.h"
#include "model/track/trace_coverage.h"
#include "model/track/unwritten_bytes.h"

namespace bufscope {

/// Under --check kernels, joins traces to their launches. What follows a launch waits here for its
/// trace, since which bytes it has written bears on the next.
class TraceQueue : public Observer {
 public:
  explicit TraceQueue(Observers& observers) : observers_(observers), unwritten_(observers) {}

  void onProcessEnd(const Process& process) override;
  void onCreate(Object& object) override;
  void onChange(Memory& memory) override;
  void onObservation(const Observation& seen) override;
  void onUndeclaredUse(const UndeclaredUse& use) override;
  void onSnapshot(const Process& process, const wire::Record& record,
                  const CommandPtr& command) override;
  void onEnqueue(const CommandPtr& command) override;
  void onAdmit(const CommandPtr& command) override;

  /// The launches that can be simulated once their inputs have come.
  std::vector<std::shared_ptr<const TracedLaunch>> due() const;
  /// For one of those.
  std::vector<UndefinedBytes> undefinedIn(const TracedLaunch& launch) const;
  void addTrace(const wire::Record& record);
  /// At the end of the stream, gives up on the launches that have no trace.
  void close();
  const TraceCoverage& coverage() const { return coverage_; }

 private:
  using LaunchPtr = std::shared_ptr<TracedLaunch>;

  void push(TraceStep step);
  void drain();
  void takeFirst();
  void settle(TracedLaunch& launch, LaunchTrace trace);

  Observers& observers_;
  UnwrittenBytes unwritten_;
  TraceCoverage coverage_;
  std::map<TracedLaunch::Key, LaunchPtr> untraced_;
  std::map<CallId, LaunchPtr> unadmitted_;
  std::deque<TraceStep> steps_;
  std::vector<LaunchPtr> overtaken_;  ///< Too much had piled up behind them.
  std::set<std::pair<StackId, std::string>> shapes_;
};

}  // namespace bufscope
