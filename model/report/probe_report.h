#pragma once

#include <string>

#include "capture/probe/survey.h"

namespace bufscope {

/// For `bufscope probe --format json`. What was not measured is null or "unknown".
std::string probeJson(const probe::Survey& survey);

}  // namespace bufscope
