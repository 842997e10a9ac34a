#pragma once

#include <functional>

#include "model/report/json.h"
#include "model/report/report.h"

// The kernels that were launched. Each format gives its own way to name a place.
namespace bufscope {

/// Those that took the most time, or nothing if none was launched.
std::string kernelSection(const Report& report, const std::function<std::string(StackId)>& placeOf);
Json kernelsAsJson(const Report& report, const std::function<Json(StackId)>& locationOf);

}  // namespace bufscope
