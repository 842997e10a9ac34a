#pragma once

#include <algorithm>
#include <cmath>

#include "model/data/time_range.h"

namespace bufscope {

/// Lays a range of time over a stretch of pixels.
struct TimeScale {
  TimeRange range;
  double left = 0;
  double width = 1;

  double right() const { return left + width; }
  double timePerPixel() const {
    return static_cast<double>(std::max<Time>(range.length(), 1)) / std::max(width, 1.0);
  }
  Time timeFor(double pixels) const { return std::llround(pixels * timePerPixel()); }
  Time timeAt(double x) const { return range.from + timeFor(x - left); }

  /// Times out of view, kOpenEnd among them, land just outside, where QPainter is still exact.
  double x(Time time) const {
    constexpr double kOverhang = 32;
    const Time offset = std::clamp(time, -TimeRange::kLatest, 4 * TimeRange::kLatest) - range.from;
    return left +
           std::clamp(static_cast<double>(offset) / timePerPixel(), -kOverhang, width + kOverhang);
  }
};

}  // namespace bufscope
