#include "views/timeline/lane_header.h"

#include <QPainter>
#include <cmath>

#include "model/data/wording.h"
#include "model/query/zero_copy_text.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/crisp.h"

namespace bufscope {
namespace {

constexpr double kHeaderMargin = 12;
constexpr double kIndent = 12;
constexpr double kControlWidth = 14;

void paintPin(QPainter& painter, QPointF centre, bool pinned, const Theme& theme) {
  const QColor& colour = pinned ? theme.accent : theme.muted;
  painter.save();
  painter.translate(centre);
  painter.rotate(pinned ? 0 : 45);
  painter.setPen(QPen(colour, 1.1, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.setBrush(pinned ? QBrush(colour) : QBrush());
  painter.drawPolygon(QPolygonF({{-2, -5}, {2, -5}, {2, -1}, {4, 1.5}, {-4, 1.5}, {-2, -1}}));
  painter.drawLine(QPointF(0, 1.5), QPointF(0, 6));
  painter.restore();
}

}  // namespace

QRectF headerLine(const Lane& lane, const QRectF& area, int line) {
  const double left = area.left() + kHeaderMargin + kIndent * lane.depth;
  return {left, area.top() + 5 + 16 * line + (line > 0 ? 1 : 0), area.right() - 8 - left, 18};
}

void paintDisclosure(QPainter& painter, QPointF centre, bool open, const QColor& colour) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  const QPolygonF triangle =
      open ? QPolygonF({{-4, -2}, {4, -2}, {0, 3}}) : QPolygonF({{-2, -4}, {3, 0}, {-2, 4}});
  painter.drawPolygon(triangle.translated(centre));
}

QRectF paintLaneTitle(Canvas& canvas, const Lane& lane, const QRectF& area,
                      const LaneTitle& title) {
  const Scene& scene = canvas.scene;
  QPainter& painter = canvas.painter;
  canvas.targets.push_back({.area = area, .note = title.note});
  QRectF line = headerLine(lane, area, 0);
  const double y = line.center().y();
  for (int level = 0; level < lane.depth; ++level) {
    fillCrisp(painter, {kHeaderMargin + 3 + kIndent * level, area.top(), 1, area.height()},
              scene.theme.border);
  }
  if (lane.opens() && scene.interactive) {
    paintDisclosure(painter, {line.left() + 4, y}, lane.open, scene.theme.muted);
    line.setLeft(line.left() + kControlWidth);
    canvas.targets.push_back({.area = {area.left(), area.top(), line.left() - area.left(), 28},
                              .note = lane.open ? "Close (Space)" : "Open (Space)",
                              .control = Control::Open});
  }
  if (lane.pinned || (scene.interactive && lane.id == scene.currentLane)) {
    paintPin(painter, {line.right() - 5, y}, lane.pinned, scene.theme);
    line.setRight(line.right() - kControlWidth - 2);
    canvas.targets.push_back({.area = {line.right(), area.top(), area.right() - line.right(), 28},
                              .note = lane.pinned ? "Unpin (P)" : "Pin to the top (P)",
                              .control = Control::Pin});
  }
  if (!title.tag.isEmpty()) {
    line.setRight(
        line.right() - 8 -
        paintText(painter, line, title.tag, TextRole::Small, scene.theme.muted, Qt::AlignRight));
  }
  if (title.worst) {
    paintSeverityMark(painter, {line.left() + kSeverityMarkSize / 2, y}, *title.worst, scene.theme);
    line.setLeft(line.left() + kSeverityMarkSize + 5);
  }
  const double used =
      paintText(painter, line, withEndKept(title.name, TextRole::Strong, line.width()),
                TextRole::Strong, scene.theme.text);
  return line.adjusted(std::min(used + 8, line.width()), 1, 0, 1);
}

QString withEndKept(const QString& text, TextRole role, double width) {
  return QFontMetricsF(fontFor(role)).elidedText(text, Qt::ElideMiddle, width);
}

bool hasVerdict(const BufferInfo& buffer) {
  return isHostShared(buffer) && buffer.zeroCopy.verdict != Verdict::Unknown;
}

void paintVerdictBadge(Canvas& canvas, const BufferInfo& buffer, const QRectF& line) {
  const Theme& theme = canvas.scene.theme;
  const bool aliased = buffer.zeroCopy.verdict == Verdict::Yes;
  const Evidence evidence = buffer.zeroCopy.evidence.value_or(Evidence::Inferred);
  const bool emulated = !aliased && canvas.scene.overview.summary.emulated;
  const QString text =
      dotted({aliased ? "zero-copy" : "copied", emulated ? "emulated" : toQt(nameOf(evidence))});
  const Ink& ink = aliased ? theme.kernelRead : theme.shadowCopy;
  const double width = QFontMetricsF(fontFor(TextRole::SmallStrong)).horizontalAdvance(text);
  const QRectF pill(line.left(), line.top() + 2, std::ceil(width) + 16, 17);

  QPainter& painter = canvas.painter;
  QPen outline = hairline(painter, ink.line);
  if (evidence == Evidence::Inferred) outline.setDashPattern({3, 2});
  painter.setPen(outline);
  painter.setBrush(evidence == Evidence::Inferred ? QBrush() : QBrush(ink.fill));
  painter.drawRoundedRect(outlineOf(painter, pill), 8, 8);
  paintText(painter, pill, text, TextRole::SmallStrong, ink.text, Qt::AlignHCenter);
  canvas.targets.push_back({.area = pill, .note = toQt(verdictText(buffer.zeroCopy))});
}

}  // namespace bufscope
