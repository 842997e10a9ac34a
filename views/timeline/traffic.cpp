#include "views/timeline/traffic.h"

#include <QPainter>
#include <algorithm>

#include "views/timeline/bars.h"

namespace bufscope {
namespace {

constexpr double kHalfSymbol = kTrafficSymbolSize / 2;
constexpr double kInset = 3;
constexpr double kThinnestTraffic = kTrafficSymbolSize + kInset;

void paintArrow(QPainter& painter, double down) {
  painter.drawLine(QPointF(0, -4 * down), QPointF(0, 0));
  painter.drawPolygon(QPolygonF({{-3, 0.5 * down}, {3, 0.5 * down}, {0, 4 * down}}));
}

/// Chevrons, which point the way that the bytes will go: down for a clean, up after an invalidate.
void paintChevrons(QPainter& painter, SpanKind kind) {
  const auto chevron = [&painter](double y, double down) {
    painter.drawPolyline(
        QPolygonF({{-3.5, y - 1.5 * down}, {0, y + 1.5 * down}, {3.5, y - 1.5 * down}}));
  };
  chevron(-2.3, kind == SpanKind::CacheClean ? 1 : -1);
  chevron(2.3, kind == SpanKind::CacheInvalidate ? -1 : 1);
}

/// A bar with its symbol and caption inside. Returns the area that it takes.
QRectF paintLong(Canvas& canvas, const Span& span, const QRectF& bar, double end) {
  const Scene& scene = canvas.scene;
  paintBar(canvas.painter, bar, span, scene);
  const double left = std::max(bar.left(), scene.scale.left);
  const double x = std::min(left + kInset + kHalfSymbol, (left + bar.right()) / 2);
  if (bar.right() - left >= kThinnestTraffic) {
    // Clears a fold's stripes from behind the symbol.
    canvas.painter.fillRect(
        QRectF(x - kHalfSymbol, bar.top() + 2, kTrafficSymbolSize, bar.height() - 4),
        shownInk(span, scene).fill);
    paintTrafficSymbol(canvas.painter, {x, bar.center().y()}, span.kind, scene.theme);
  }
  const double start = x + kHalfSymbol + kInset;
  paintCaption(canvas, span,
               {start, bar.top(), std::min(bar.right(), end) - start - kInset, bar.height()});
  return bar;
}

/// A symbol with its caption beside it. Returns the area of the symbol.
QRectF paintBrief(Canvas& canvas, const Span& span, const QRectF& bar, double end) {
  const Theme& theme = canvas.scene.theme;
  const QPointF centre(std::floor(bar.center().x()) + 0.5, bar.center().y());
  const QRectF area(centre.x() - kHalfSymbol, bar.top(), kTrafficSymbolSize, bar.height());
  if (span.estimated) paintBar(canvas.painter, area.adjusted(-1.5, 0, 1.5, 0), span, canvas.scene);
  paintTrafficSymbol(canvas.painter, centre, span.kind, theme);
  const double start = area.right() + kInset;
  paintCaptionBeside(canvas, span,
                     {start, bar.top(), end - kHalfSymbol - kInset - start, bar.height()});
  return area;
}

}  // namespace

void paintTrafficSymbol(QPainter& painter, QPointF centre, SpanKind kind, const Theme& theme) {
  const QColor& colour = inkOf({.kind = kind}, theme).line;
  painter.save();
  painter.translate(centre);
  painter.setPen(QPen(colour, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.setBrush(kind == SpanKind::StrayHostRead ? theme.background : colour);
  if (kind == SpanKind::CopyToDevice || kind == SpanKind::CopyToHost) {
    paintArrow(painter, kind == SpanKind::CopyToDevice ? 1 : -1);
  } else if (kind >= SpanKind::CacheClean && kind <= SpanKind::CacheCleanAndInvalidate) {
    paintChevrons(painter, kind);
  } else if (kind == SpanKind::Discard) {
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(QPointF(), 4, 4);
    painter.drawLine(QPointF(-2.7, 2.7), QPointF(2.7, -2.7));
  } else if (kind == SpanKind::HostWrite) {
    painter.drawEllipse(QPointF(), 2.8, 2.8);
  } else {
    painter.drawRect(QRectF(-3, -3, 6, 6));
  }
  painter.restore();
}

void paintTraffic(Canvas& canvas, TrackId track, const QRectF& row) {
  const Scene& scene = canvas.scene;
  const std::vector<Span>& spans = scene.data.spans(track);
  canvas.painter.setFont(fontFor(TextRole::Small));
  std::vector<QRectF> pointedAt;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const Span& span = spans[i];
    if (span.end < scene.scale.range.from || span.start > scene.scale.range.to) continue;
    const QRectF bar(QPointF(std::round(scene.scale.x(span.start)), row.top()),
                     QPointF(std::round(scene.scale.x(span.end)), row.bottom()));
    const double end = roomEnd(scene, spans, i);
    const QRectF area = bar.width() < kThinnestTraffic ? paintBrief(canvas, span, bar, end)
                                                       : paintLong(canvas, span, bar, end);
    canvas.targets.push_back({area, track, span});
    if (!isPointedAt(scene, span)) continue;
    // The next interval may begin before this one ends, and its caption must stay clear.
    QRectF outline = area;
    outline.setRight(std::max(std::min(area.right(), end - 2), area.left() + kTrafficSymbolSize));
    pointedAt.push_back(outline);
  }
  // The outline keeps its distance, or it would hide the dashes of an estimate.
  for (const QRectF& area : pointedAt)
    paintPointedAt(canvas.painter, area.adjusted(-1, -1, 1, 1), scene.theme);
}

}  // namespace bufscope
