#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

inline constexpr int kMarkRowHeight = 24;

/// The finding marks of a lane, and the callout if the selected finding lies on it.
void paintMarks(Canvas& canvas, TrackId track, const QRectF& row);

}  // namespace bufscope
