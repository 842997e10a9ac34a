#include "views/timeline/timeline_painter.h"

#include <QPainter>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/legend.h"
#include "views/timeline/minimap.h"
#include "views/timeline/ruler_ticks.h"

namespace bufscope {
namespace {

constexpr double kTickSpacing = 90;

void paintRule(QPainter& painter, const QRectF& above, const QColor& colour) {
  painter.fillRect(QRectF(above.left(), above.bottom() - 1, above.width(), 1), colour);
}

QRectF columnAt(double x, const QRectF& area) {
  return {std::round(x), area.top(), 1, area.height()};
}

/// Runs `paint` clipped to an area, which also bounds the targets that it adds.
template <typename Paint>
void within(Canvas& canvas, const QRectF& area, Paint paint) {
  const std::size_t first = canvas.targets.size();
  canvas.painter.save();
  canvas.painter.setClipRect(area);
  paint();
  canvas.painter.restore();
  for (std::size_t i = first; i < canvas.targets.size(); ++i) canvas.targets[i].area &= area;
}

/// Where the length of the measured range is written. Empty if none is in view.
QRectF measurementPill(const Scene& scene) {
  const TimeScale& scale = scene.scale;
  if (!scene.measured || scene.measured->to < scale.range.from ||
      scene.measured->from > scale.range.to)
    return {};
  const QString text = toQt(durationText(scene.measured->length()));
  const double width = QFontMetricsF(fontFor(TextRole::SmallStrong)).horizontalAdvance(text) + 16;
  const double centre = (scale.x(scene.measured->from) + scale.x(scene.measured->to)) / 2;
  const double left = std::max(std::min(centre - width / 2, scale.right() - width), scale.left);
  return {left, scene.areas.ruler.top() + 3, width, scene.areas.ruler.height() - 7};
}

void paintRuler(Canvas& canvas, const RulerTicks& ruler) {
  const Scene& scene = canvas.scene;
  const QRectF& area = scene.areas.ruler;
  paintText(canvas.painter, TimelineAreas::headerOf(area).adjusted(0, 0, -8, 0), toQt(ruler.base),
            TextRole::SmallStrong, scene.theme.muted, Qt::AlignRight);
  const QFontMetricsF metrics(fontFor(TextRole::Small));
  const QRectF pill = measurementPill(scene);
  for (const Tick& tick : ruler.ticks) {
    const double x = scene.scale.x(tick.time);
    canvas.painter.fillRect(columnAt(x, area.adjusted(0, 6, 0, 0)), scene.theme.border);
    const QRectF room(x + 5, area.top(), metrics.horizontalAdvance(toQt(tick.label)) + 1,
                      area.height() - 2);
    if (room.right() < area.right() && !room.intersects(pill))
      paintText(canvas.painter, room, toQt(tick.label), TextRole::Small, scene.theme.muted);
  }
}

/// A flag on the ruler for each frame, and a line through the lanes while those stay apart.
void paintFrames(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  QPainter& painter = canvas.painter;
  const TrackId track{TrackKind::Frames};
  std::uint64_t inView = 0;
  for (const Span& frame : scene.data.spans(track))
    if (scene.scale.range.contains(frame.start)) inView += frame.count;
  const bool sparse = static_cast<double>(inView) * 40 < scene.scale.width;

  const double base = scene.areas.ruler.bottom() - 1;
  for (const Span& frame : scene.data.spans(track)) {
    const double left = std::round(scene.scale.x(frame.start)) + 0.5;
    const double right = std::round(scene.scale.x(frame.end)) + 0.5;
    const double half = sparse ? 4 : 1;
    painter.setPen(Qt::NoPen);
    painter.setBrush(scene.theme.lifetime);
    painter.drawPolygon(QPolygonF(
        {{left - half, base - 4}, {right + half, base - 4}, {right, base}, {left, base}}));
    canvas.targets.push_back({{left - 4, base - 8, right - left + 8, 9}, track, frame});
    if (!sparse) continue;
    painter.setPen(QPen(translucent(scene.theme.lifetime, 150), 1, Qt::DotLine));
    painter.drawLine(QPointF(left, base), QPointF(left, scene.areas.lanes.bottom()));
  }
}

void paintGaps(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  const TrackId track{TrackKind::Gaps};
  for (const Span& gap : scene.data.spans(track)) {
    QRectF area = scene.areas.lanes;
    area.setLeft(scene.scale.x(gap.start));
    area.setRight(std::max(scene.scale.x(gap.end), area.left() + 4));
    paintGapShade(canvas.painter, area, scene.theme);
    canvas.targets.push_back({area, track, gap});
  }
}

QRectF areaOf(const Scene& scene, const Lane& lane) {
  const QRectF& lanes = scene.areas.lanes;
  return {lanes.left(), lanes.top() + lane.top - scene.scroll, lanes.width(),
          static_cast<double>(lane.height)};
}

void paintLaneBackgrounds(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  const std::optional<LaneId> selected = laneOf(scene.overview, scene.selection);
  for (const Lane& lane : scene.lanes) {
    const QRectF area = areaOf(scene, lane);
    if (lane.id == selected) {
      canvas.painter.fillRect(area, translucent(scene.theme.selected, 110));
      canvas.painter.fillRect(QRectF(area.topLeft(), QSizeF(3, area.height())), scene.theme.accent);
    }
    paintRule(canvas.painter, area, scene.theme.border);
  }
}

void paintSelectedMoment(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  const Finding* finding = scene.overview.finding(scene.selection.finding);
  const auto line = [&](Time time, const QColor& colour) {
    canvas.painter.fillRect(columnAt(scene.scale.x(time), scene.areas.lanes), colour);
  };
  if (finding)
    line(scene.selection.time, translucent(scene.theme.ink(finding->severity).line, 130));
  if (scene.step) line(scene.step->time, scene.theme.accent);
}

void paintMeasurement(Canvas& canvas, TimeRange range) {
  const Scene& scene = canvas.scene;
  const QRectF pill = measurementPill(scene);
  if (pill.isEmpty()) return;
  QPainter& painter = canvas.painter;
  const QRectF& ruler = scene.areas.ruler;
  const QRectF band(QPointF(scene.scale.x(range.from), ruler.top()),
                    QPointF(scene.scale.x(range.to), scene.areas.lanes.bottom()));
  painter.fillRect(band, translucent(scene.theme.accent, 30));
  painter.fillRect(columnAt(band.left(), band), scene.theme.accent);
  painter.fillRect(columnAt(band.right(), band), scene.theme.accent);

  painter.setPen(Qt::NoPen);
  painter.setBrush(scene.theme.accent);
  painter.drawRoundedRect(pill, 4, 4);
  paintText(painter, pill, toQt(durationText(range.length())), TextRole::SmallStrong,
            scene.theme.background, Qt::AlignHCenter);
}

}  // namespace

TimelineAreas timelineAreas(const Overview& overview, QSizeF size) {
  TimelineAreas areas;
  const double legend = legendHeight(overview, size.width());
  areas.minimap = {0, 0, size.width(), TimelineAreas::kMinimapHeight};
  areas.ruler = {0, areas.minimap.bottom(), size.width(), TimelineAreas::kRulerHeight};
  areas.lanes = {0, areas.ruler.bottom(), size.width(),
                 std::max(size.height() - areas.ruler.bottom() - legend, 0.0)};
  areas.legend = {0, areas.lanes.bottom(), size.width(), legend};
  return areas;
}

std::vector<Target> paintTimeline(QPainter& painter, const Scene& scene) {
  Canvas canvas{painter, scene};
  const TimelineAreas& areas = scene.areas;
  const QRectF bodies = TimelineAreas::bodyOf(areas.lanes);
  const QRectF rulerAndBodies = TimelineAreas::bodyOf(areas.ruler | areas.lanes);
  const RulerTicks ruler = rulerTicks(scene.scale, kTickSpacing);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.fillRect(areas.minimap | areas.legend, scene.theme.background);

  paintMinimap(canvas);
  paintRuler(canvas, ruler);
  for (const Tick& tick : ruler.ticks)
    painter.fillRect(columnAt(scene.scale.x(tick.time), bodies), scene.theme.grid);
  within(canvas, areas.lanes, [&] { paintLaneBackgrounds(canvas); });
  within(canvas, rulerAndBodies, [&] {
    paintFrames(canvas);
    paintGaps(canvas);
    paintSelectedMoment(canvas);
  });
  for (const Lane& lane : scene.lanes) {
    const LanePainter& lanePainter = painterFor(lane.id.kind);
    const QRectF header = TimelineAreas::headerOf(areaOf(scene, lane));
    const QRectF body = TimelineAreas::bodyOf(areaOf(scene, lane));
    within(canvas, header & areas.lanes,
           [&] { lanePainter.paintHeader(canvas, lane.id.index, header); });
    within(canvas, body & areas.lanes, [&] { lanePainter.paintBody(canvas, lane.id.index, body); });
  }
  if (scene.measured)
    within(canvas, rulerAndBodies, [&] { paintMeasurement(canvas, *scene.measured); });

  painter.fillRect(columnAt(bodies.left() - 1, areas.minimap | areas.lanes), scene.theme.border);
  paintRule(painter, areas.ruler, scene.theme.border);
  paintRule(painter, areas.lanes.adjusted(0, 0, 0, 1), scene.theme.border);
  paintLegend(canvas);
  return std::move(canvas.targets);
}

}  // namespace bufscope
