#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

/// The brief legend is one row, and explains only what is in view.
inline constexpr int kBriefLegendHeight = 27;
/// The whole legend wraps, and leaves out what the session cannot hold.
int legendHeight(const Overview& overview, double width);
/// Call it after the lanes, since it looks at what they drew.
void paintLegend(Canvas& canvas);

}  // namespace bufscope
