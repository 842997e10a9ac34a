#pragma once

#include "model/report/json.h"
#include "model/report/report.h"

// The parts of a JSON report that a comparison of two sessions shares.
namespace bufscope {

inline constexpr int kJsonSchema = 1;

/// "program", "capture" and "totals".
Json runAsJson(const Report& report);
Json locationAsJson(const Report& report, StackId stack);
Json findingsAsJson(const Report& report, const std::vector<Finding>& findings);
/// "suppressed" and "unused_suppressions".
Json suppressionsAsJson(const Report& report);

}  // namespace bufscope
