#pragma once

#include "model/report/html.h"
#include "model/report/report.h"

namespace bufscope {

/// The timeline around a finding, as SVG that the report's style sheet colours. `story` has the
/// finding's own call among its steps, and each is marked with its number.
Html pictureOf(const Report& report, const Finding& finding, const std::vector<Step>& story);

}  // namespace bufscope
