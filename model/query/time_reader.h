#pragma once

#include "model/data/time_split.h"

namespace bufscope {

class Database;

/// Reads where the time went. See Session::times().
class TimeReader {
 public:
  explicit TimeReader(Database& database) : database_(database) {}

  /// Empty if the run has neither frame marks nor a wait that repeats.
  std::optional<FrameSummary> frameSummary();
  /// Those that begin in [from, to], in order.
  std::vector<FrameTimes> frames(Time from = 0, Time to = kOpenEnd);
  /// The longest first.
  std::vector<WaitTimes> waitSites();
  /// Without its function and stack. Empty unless that call blocked, and has been split by now.
  std::optional<WaitTimes> wait(CallId call);
  /// The costliest first.
  std::vector<StartUpCost> startUp();

 private:
  Database& database_;
};

}  // namespace bufscope
