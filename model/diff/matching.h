#pragma once

#include <map>

#include "model/report/identity.h"

namespace bufscope {

/// For each later finding that was there before, the earlier one. None is paired twice.
std::map<FindingId, FindingId> matchFindings(const std::map<FindingId, Identity>& before,
                                             const std::map<FindingId, Identity>& after);

}  // namespace bufscope
