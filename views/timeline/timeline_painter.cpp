#include "views/timeline/timeline_painter.h"

#include <QPainter>
#include <algorithm>

#include "model/data/wording.h"
#include "model/query/ruler_ticks.h"
#include "views/shared/labels.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"
#include "views/timeline/arrows.h"
#include "views/timeline/bars.h"
#include "views/timeline/crisp.h"
#include "views/timeline/frames_row.h"
#include "views/timeline/lane_header.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/legend.h"
#include "views/timeline/minimap.h"

namespace bufscope {
namespace {

constexpr double kTickSpacing = 90;
constexpr int kSelectedAlpha = 110;

void paintRule(QPainter& painter, const QRectF& above, const QColor& colour) {
  fillCrisp(painter, QRectF(above.left(), above.bottom() - 1, above.width(), 1), colour);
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
  QRectF header = TimelineAreas::headerOf(area).adjusted(12, 0, -8, -2);
  header.setRight(header.right() - 18 -
                  paintText(canvas.painter, header, toQt(ruler.base), TextRole::SmallStrong,
                            scene.theme.muted, Qt::AlignRight));
  if (!scene.orderText.isEmpty()) {
    header.setWidth(
        paintText(canvas.painter, header, scene.orderText, TextRole::Small, scene.theme.accent) +
        14);
    paintDisclosure(canvas.painter, {header.right() - 5, header.center().y()}, true,
                    scene.theme.accent);
    canvas.targets.push_back(
        {.area = header, .note = "Sort the buffers", .control = Control::Sort});
  }
  const QFontMetricsF metrics(fontFor(TextRole::Small));
  const QRectF pill = measurementPill(scene);
  for (const Tick& tick : ruler.ticks) {
    const double x = scene.scale.x(tick.time);
    fillCrisp(canvas.painter, columnAt(x, area.adjusted(0, 6, 0, 0)), scene.theme.border);
    const QRectF room(x + 5, area.top(), metrics.horizontalAdvance(toQt(tick.label)) + 1,
                      area.height() - 2);
    if (room.right() < area.right() && !room.intersects(pill))
      paintText(canvas.painter, room, toQt(tick.label), TextRole::Small, scene.theme.muted);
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
    QRectF line = area & TimelineAreas::bodyOf(scene.areas.lanes);
    line.setHeight(TimelineAreas::kRulerHeight);
    const QString title = spanTitle(gap, track.kind, {});
    if (QFontMetricsF(fontFor(TextRole::SmallStrong)).horizontalAdvance(title) + 16 < line.width())
      paintText(canvas.painter, line, title, TextRole::SmallStrong, scene.theme.text,
                Qt::AlignHCenter);
  }
}

/// The part of the lane that is in view.
QRectF shownArea(const Scene& scene, const Lane& lane) {
  return scene.areaOf(lane) &
         scene.areas.lanes.adjusted(0, scene.isPinned(lane) ? 0 : scene.pinnedHeight, 0, 0);
}

void paintLaneBackground(Canvas& canvas, const Lane& lane) {
  const Scene& scene = canvas.scene;
  const QRectF area = scene.areaOf(lane);
  if (lane.id == scene.currentLane) {
    canvas.painter.fillRect(area, translucent(scene.theme.selected, kSelectedAlpha));
    fillCrisp(canvas.painter, QRectF(area.topLeft(), QSizeF(3, area.height())), scene.theme.accent);
  }
  paintRule(canvas.painter, area,
            lane.bottom() == scene.pinnedHeight ? scene.theme.lifetime : scene.theme.border);
}

void paintLane(Canvas& canvas, const Lane& lane) {
  const Scene& scene = canvas.scene;
  const LanePainter& lanePainter = painterFor(lane.id.kind);
  const QRectF header = TimelineAreas::headerOf(scene.areaOf(lane));
  const QRectF body = TimelineAreas::bodyOf(scene.areaOf(lane));
  const QRectF shown = shownArea(scene, lane);
  if (shown.isEmpty()) return;
  canvas.ground = blend(scene.theme.background, scene.theme.selected,
                        lane.id == scene.currentLane ? kSelectedAlpha / 255.0F : 0);
  const std::size_t first = canvas.targets.size();
  within(canvas, header & shown, [&] { lanePainter.paintHeader(canvas, lane, header); });
  within(canvas, body & shown, [&] { lanePainter.paintBody(canvas, lane, body); });
  for (std::size_t i = first; i < canvas.targets.size(); ++i) {
    canvas.targets[i].lane = lane.id;
    if (lane.id.kind == LaneKind::Buffer)
      canvas.targets[i].buffer = scene.overview.buffers[lane.id.index].id;
  }
}

void paintSelectedMoment(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  const Finding* finding = scene.overview.finding(scene.selection.finding);
  const auto line = [&](Time time, const QColor& colour) {
    fillCrisp(canvas.painter, columnAt(scene.scale.x(time), scene.areas.lanes), colour);
  };
  if (finding)
    line(scene.selection.time, translucent(scene.theme.ink(finding->severity).line, 130));
  // Zoomed out, the selected span may be lost in a block.
  const std::optional<TimeRange>& extent = scene.links.extent;
  if (!finding && extent && scene.scale.x(extent->to) - scene.scale.x(extent->from) < 4)
    line(extent->from, translucent(scene.theme.accent, 110));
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
  fillCrisp(painter, columnAt(band.left(), band), scene.theme.accent);
  fillCrisp(painter, columnAt(band.right(), band), scene.theme.accent);

  painter.setPen(Qt::NoPen);
  painter.setBrush(scene.theme.accent);
  painter.drawRoundedRect(pill, 4, 4);
  paintText(painter, pill, toQt(durationText(range.length())), TextRole::SmallStrong,
            scene.theme.background, Qt::AlignHCenter);
}

}  // namespace

TimelineAreas timelineAreas(const Overview& overview, QSizeF size, bool wholeLegend) {
  TimelineAreas areas;
  const double legend = wholeLegend ? legendHeight(overview, size.width()) : kBriefLegendHeight;
  areas.minimap = {0, 0, size.width(), TimelineAreas::kMinimapHeight};
  areas.ruler = {0, areas.minimap.bottom(), size.width(), TimelineAreas::kRulerHeight};
  areas.frames = {0, areas.ruler.bottom(), size.width(),
                  overview.frames ? TimelineAreas::kFramesHeight : 0.0};
  areas.lanes = {0, areas.frames.bottom(), size.width(),
                 std::max(size.height() - areas.frames.bottom() - legend, 0.0)};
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
    fillCrisp(painter, columnAt(scene.scale.x(tick.time), bodies), scene.theme.grid);
  for (const Lane& lane : scene.lanes)
    within(canvas, shownArea(scene, lane), [&] { paintLaneBackground(canvas, lane); });
  within(canvas, rulerAndBodies, [&] {
    paintFrameEdges(canvas);
    paintGaps(canvas);
    paintSelectedMoment(canvas);
  });
  if (scene.overview.frames) {
    paintFramesHeader(canvas);
    within(canvas, TimelineAreas::bodyOf(areas.frames), [&] { paintFrames(canvas); });
    paintRule(painter, areas.frames, scene.theme.border);
  }
  for (const Lane& lane : scene.lanes) paintLane(canvas, lane);
  within(canvas, bodies, [&] { paintArrows(canvas); });
  if (scene.measured)
    within(canvas, rulerAndBodies, [&] { paintMeasurement(canvas, *scene.measured); });

  fillCrisp(painter, columnAt(bodies.left() - 1, areas.minimap | areas.lanes), scene.theme.border);
  paintRule(painter, areas.ruler, scene.theme.border);
  paintRule(painter, areas.lanes.adjusted(0, 0, 0, 1), scene.theme.border);
  paintLegend(canvas);
  return std::move(canvas.targets);
}

}  // namespace bufscope
