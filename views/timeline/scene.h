#pragma once

#include <QRectF>
#include <QString>
#include <optional>
#include <vector>

#include "views/shared/selection.h"
#include "views/shared/theme.h"
#include "views/timeline/links.h"
#include "views/timeline/timeline_data.h"

class QPainter;

namespace bufscope {

/// Where the parts of a timeline lie. All span its width, and begin with the column of headers.
struct TimelineAreas {
  static constexpr double kHeaderWidth = 250;
  static constexpr int kMinimapHeight = 30;
  static constexpr int kRulerHeight = 22;
  static constexpr int kFramesHeight = 20;

  QRectF minimap;
  QRectF ruler;
  QRectF frames;  ///< Of no height in a run without any.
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
  std::vector<Lane> lanes;  ///< Those in view.
  const LaneLayout* layout = nullptr;
  int scroll = 0;
  int pinnedHeight = 0;  ///< The lanes above this do not scroll.
  Selection selection;
  SelectionLinks links;
  std::optional<LaneId> currentLane;  ///< The selection's, or the one that the keys act on.
  std::optional<Step> step;           ///< The step of the selection's story that the user looks at.
  std::optional<TimeRange> measured;
  QString filter;
  QString orderText;         ///< How the buffers are sorted and filtered.
  bool interactive = false;  ///< A file has no use for controls.
  bool wholeLegend = true;

  bool isPinned(const Lane& lane) const { return lane.top < pinnedHeight; }
  QRectF areaOf(const Lane& lane) const {
    return {areas.lanes.left(), areas.lanes.top() + lane.top - (isPinned(lane) ? 0 : scroll),
            areas.lanes.width(), static_cast<double>(lane.height)};
  }
};

/// What a click does, other than select.
enum class Control : std::uint8_t { None, Open, Pin, Events, Sort, Legend };

/// Something drawn that the pointer can rest on. Later ones lie on top.
struct Target {
  QRectF area;
  TrackId track;
  std::optional<Span> span;
  QString note;       ///< The tooltip of what is not a span.
  BufferId buffer{};  ///< That it belongs to, if any.
  std::optional<LaneId> lane;
  Control control = Control::None;
};

struct Canvas {
  QPainter& painter;
  const Scene& scene;
  std::vector<Target> targets;
  QColor ground = scene.theme.background;  ///< Of the lane that is being drawn.
};

}  // namespace bufscope
