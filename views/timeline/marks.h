#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

inline constexpr int kMarkRowHeight = 24;

struct MarkStyle {
  bool annotated = false;       ///< Each finding's first mark that has room bears its title.
  bool holdsSelection = false;  ///< The selected finding gets its callout here.
};

/// The finding marks of a lane.
void paintMarks(Canvas& canvas, TrackId track, const std::vector<Span>& marks, const QRectF& row,
                MarkStyle style);

}  // namespace bufscope
