#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

/// The legend wraps, and leaves out what the session cannot hold.
int legendHeight(const Overview& overview, double width);
void paintLegend(Canvas& canvas);

}  // namespace bufscope
