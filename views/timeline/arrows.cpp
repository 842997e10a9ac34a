#include "views/timeline/arrows.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <cmath>

#include "views/timeline/lane_painter.h"

namespace bufscope {
namespace {

/// Arrows leave and meet a bar at its edge, which is about this far from its middle.
constexpr double kBarReach = 9;

/// In the middle of the main row of the anchor's lane, or of the lane that hides it.
std::optional<QPointF> pointOf(const Canvas& canvas, const Anchor& anchor) {
  const Scene& scene = canvas.scene;
  const Lane* lane = scene.layout ? scene.layout->holderOf(anchor.lane) : nullptr;
  if (!lane) return {};
  const double y =
      scene.areaOf(*lane).top() + painterFor(lane->id.kind).axis(scene.overview, *lane);
  QPointF point(scene.scale.x(anchor.time), y);
  for (const Target& target : canvas.targets) {
    if (anchor.call != CallId{} && target.lane == lane->id && target.span &&
        target.span->call == anchor.call && target.span->count == 1 &&
        target.track.kind == TrackKind::BufferUses && !target.area.isEmpty())
      point.setX(target.area.center().x());
  }
  // A lane that is scrolled away lies just beyond the edge, and not under a pinned one.
  if (!scene.isPinned(*lane)) {
    point.setY(std::clamp(y, scene.areas.lanes.top() + scene.pinnedHeight - kBarReach,
                          scene.areas.lanes.bottom() + kBarReach));
  }
  return point;
}

/// It runs in the gap under the row, where it strikes no caption through.
QPainterPath bracketBetween(QPointF from, QPointF to) {
  constexpr double kDepth = 5;
  const double floor = from.y() + kDepth;
  const double corner = std::clamp((to.x() - from.x()) / 2, -kDepth, kDepth);
  QPainterPath path(from);
  path.quadTo(from.x(), floor, from.x() + corner, floor);
  path.lineTo(to.x() - corner, floor);
  path.quadTo({to.x(), floor}, to);
  return path;
}

QPainterPath curveBetween(QPointF from, QPointF to) {
  const double drop = to.y() - from.y();
  const QPointF bend(0, std::copysign(std::max(std::abs(drop) / 2, 8.0), drop));
  QPainterPath path(from);
  path.cubicTo(from + bend, to - bend, to);
  return path;
}

void paintLink(Canvas& canvas, QPointF from, QPointF to, const QColor& colour, bool dashed) {
  const bool level = std::abs(to.y() - from.y()) < 1;
  const double distance = std::abs(to.x() - from.x());
  if (level && distance < 4) return;
  const double down = level || to.y() > from.y() ? 1 : -1;
  from.ry() += down * kBarReach;
  to.ry() += level ? kBarReach : -down * kBarReach;
  const QPainterPath path = level ? bracketBetween(from, to) : curveBetween(from, to);

  QPainter& painter = canvas.painter;
  painter.strokePath(path, QPen(translucent(canvas.scene.theme.background, 170), 3.5));
  QPen pen(colour, 1.4, Qt::SolidLine, Qt::FlatCap);
  if (dashed) pen.setDashPattern({3, 2});
  painter.strokePath(path, pen);

  painter.save();
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawEllipse(from, 2, 2);
  const QPointF last =
      level ? QPointF(0, -1)
            : to - path.pointAtPercent(path.percentAtLength(std::max(path.length() - 6, 0.0)));
  painter.translate(level ? to - QPointF(0, 3) : to);
  painter.rotate(std::atan2(last.y(), last.x()) * 180 / M_PI);
  painter.drawPolygon(QPolygonF({{1, 0}, {-6, -3.2}, {-6, 3.2}}));
  painter.restore();
}

}  // namespace

void paintArrows(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  const Finding* finding = scene.overview.finding(scene.selection.finding);
  const QColor& colour = finding ? scene.theme.ink(finding->severity).line : scene.theme.accent;
  for (const Link& link : scene.links.links) {
    const std::optional<QPointF> from = pointOf(canvas, link.from);
    const std::optional<QPointF> to = pointOf(canvas, link.to);
    if (from && to) paintLink(canvas, *from, *to, colour, link.estimated);
  }
}

}  // namespace bufscope
