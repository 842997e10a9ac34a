#pragma once

#include <functional>

#include "model/report/json.h"
#include "model/report/report.h"

// Where the time went. Each format gives its own way to name a place.
namespace bufscope {

/// A few lines, or none if no figure is worth the reader's time.
std::string timeSection(const Report& report, const std::function<std::string(StackId)>& placeOf);
Json timeAsJson(const Report& report, const std::function<Json(StackId)>& locationOf);

}  // namespace bufscope
