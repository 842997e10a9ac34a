#include "views/timeline/crisp.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

namespace bufscope {
namespace {

double pixelRatio(const QPainter& painter) { return painter.deviceTransform().m11(); }

/// The size is rounded apart from the place, so that like lines are equally thick.
QRectF snapped(const QPainter& painter, const QRectF& area) {
  const QTransform& toDevice = painter.deviceTransform();
  const QRectF exact = toDevice.mapRect(area);
  const auto whole = [](double length) { return std::max(std::floor(length + 0.49), 1.0); };
  return toDevice.inverted().mapRect(QRectF(std::round(exact.left()), std::round(exact.top()),
                                            whole(exact.width()), whole(exact.height())));
}

}  // namespace

QPen hairline(const QPainter& painter, const QColor& colour) {
  const double ratio = pixelRatio(painter);
  return {colour, std::max(std::floor(ratio), 1.0) / ratio};
}

QRectF outlineOf(const QPainter& painter, const QRectF& area) {
  const double half = hairline(painter, {}).widthF() / 2;
  return snapped(painter, area).adjusted(half, half, -half, -half);
}

void fillCrisp(QPainter& painter, const QRectF& area, const QColor& colour) {
  painter.fillRect(snapped(painter, area), colour);
}

void drawCrisp(QPainter& painter, const QPolygonF& line, const QColor& colour) {
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setPen(hairline(painter, colour));
  painter.drawPolyline(line);
  painter.setRenderHint(QPainter::Antialiasing);
}

}  // namespace bufscope
