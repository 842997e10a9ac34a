#pragma once

#include <optional>

#include "app/cli/destination.h"
#include "app/options/invocation.h"
#include "model/report/report.h"

namespace bufscope {

struct ContentsDiff;
struct Replay;

/// Says on stderr why a run from which calls are missing does not pass.
void explainIncomplete(const Summary& run);

/// Made before the program runs, so that a bad option or suppression file costs no run.
class Reporter {
 public:
  /// `descriptor` takes the report unless the options name a file.
  Reporter(const ReportOptions& options, int descriptor);

  // Each gives the exit status that the findings call for.
  int report(Session& session);
  int compare(Session& before, Session& after);
  int report(Session& session, const Replay& replayed);

  const std::vector<Suppression>& suppressions() const { return suppressions_; }
  /// False if lines there would spoil a report that a program is to read.
  bool leavesRoomOnStderr() const { return options_.format == "text" || !reportsToStderr_; }

 private:
  /// `judged` are the findings of `report` that can fail the job.
  int deliver(const std::string& text, const Report& report, const std::vector<Finding>& judged);
  int statusOf(const ContentsDiff& contents) const;
  /// `status`, unless that would pass a run from which calls are missing.
  int withheld(int status, const Summary& run) const;

  const ReportOptions& options_;
  std::vector<Suppression> suppressions_;
  Destination destination_;
  bool reportsToStderr_;
  std::optional<Destination> generated_;
};

}  // namespace bufscope
