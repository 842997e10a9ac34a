// Where the memory is. Each format gives its own way to name a place.
#pragma once

#include <functional>

#include "model/report/json.h"
#include "model/report/report.h"

namespace bufscope {

/// The peak and the sites that held most of it, or nothing if the program made no buffer.
std::string memorySection(const Report& report, const std::function<std::string(StackId)>& placeOf);

Json memoryAsJson(const Report& report, const std::function<Json(StackId)>& locationOf);

}  // namespace bufscope
