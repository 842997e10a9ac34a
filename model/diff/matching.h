#pragma once

#include <map>
#include <set>

#include "model/report/report.h"

namespace bufscope {

/// Which mistakes two sessions share. Where a finding has callers, the ids are of those.
struct Matches {
  std::map<FindingId, Severity> known;  ///< Of the later session, with the severity that each had.
  std::set<FindingId> remaining;        ///< Of the earlier one.
};

Matches matchFindings(const Report& before, const Report& after);

}  // namespace bufscope
