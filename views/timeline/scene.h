#pragma once

#include <QRectF>
#include <QString>
#include <optional>
#include <vector>

#include "views/shared/selection.h"
#include "views/shared/theme.h"
#include "views/timeline/timeline_data.h"

class QPainter;

namespace bufscope {

/// Where the parts of a timeline lie. All span its width, and begin with the column of headers.
struct TimelineAreas {
  static constexpr double kHeaderWidth = 250;
  static constexpr int kMinimapHeight = 38;
  static constexpr int kRulerHeight = 24;

  QRectF minimap;
  QRectF ruler;
  QRectF lanes;
  QRectF legend;

  static QRectF headerOf(const QRectF& area) {
    return {area.left(), area.top(), kHeaderWidth, area.height()};
  }
  static QRectF bodyOf(const QRectF& area) { return area.adjusted(kHeaderWidth, 0, 0, 0); }

  TimeScale scale(TimeRange range) const {
    return {range, kHeaderWidth, std::max(lanes.width() - kHeaderWidth, 1.0)};
  }
};

/// All that one picture of the timeline shows, in a window or in a file.
struct Scene {
  const Theme& theme;
  const Overview& overview;
  const LaneData& data;
  const MinimapData& minimap;
  TimelineAreas areas;
  TimeScale scale;
  std::vector<Lane> lanes;
  int scroll = 0;
  Selection selection;
  std::optional<Step> step;  ///< The step of the selection's story that the user looks at.
  std::optional<TimeRange> measured;
};

/// Something drawn that the pointer can rest on. Later ones lie on top.
struct Target {
  QRectF area;
  TrackId track;
  std::optional<Span> span;
  QString note;       ///< The tooltip of what is not a span.
  BufferId buffer{};  ///< The owner of the lane, as in Selection.
  ThreadId thread{};
};

struct Canvas {
  QPainter& painter;
  const Scene& scene;
  std::vector<Target> targets;
};

}  // namespace bufscope
