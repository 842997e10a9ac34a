#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

TimelineAreas timelineAreas(const Overview& overview, QSizeF size, bool wholeLegend = true);

/// Draws minimap, ruler, lanes and legend, and says what lies where. It asks the session nothing.
std::vector<Target> paintTimeline(QPainter& painter, const Scene& scene);

}  // namespace bufscope
