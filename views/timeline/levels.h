#pragma once

#include <QPen>
#include <QPolygonF>

#include "views/timeline/scene.h"

namespace bufscope {

/// A count that holds from `from` to `to`.
struct Plateau {
  Time from = 0;
  Time to = 0;
  const Span* level = nullptr;

  std::int64_t highest() const {
    return level->count > 1 ? std::max(level->peak, level->value) : level->value;
  }
};

/// The plateaus of a track of levels that are in view. The last one holds until `end`.
std::vector<Plateau> visiblePlateaus(const Scene& scene, TrackId track, Time end);
std::int64_t highestOf(const std::vector<Plateau>& plateaus);
/// "3", or "1 → 3" if the count at the right edge is not that at the left.
QString trendText(const std::vector<Plateau>& plateaus);

/// Draws counts as a step line, with zero at the bottom of `row` and `ceiling` at its top.
struct LevelPlot {
  QRectF row;
  std::int64_t ceiling = 1;

  double y(std::int64_t value) const;
  QPolygonF stepLine(const TimeScale& scale, const std::vector<Plateau>& plateaus) const;
  /// With `onLineOnly`, the rest of the row is left to what lies under the line.
  void addTargets(Canvas& canvas, TrackId track, const std::vector<Plateau>& plateaus,
                  bool onLineOnly = false) const;
};

QPen referencesPen(const Theme& theme);
QPen driverCountPen(const Theme& theme);
QPen keptAlivePen(const Theme& theme);

}  // namespace bufscope
