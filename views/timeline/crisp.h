#pragma once

#include <QPen>
#include <QPolygonF>
#include <QRectF>

class QPainter;

// At a scale such as 150%, whole coordinates fall between the screen's pixels. These put edges on
// them.
namespace bufscope {

/// A pen that is a whole number of the screen's pixels wide.
QPen hairline(const QPainter& painter, const QColor& colour);
/// The path on which a hairline runs just inside `area`.
QRectF outlineOf(const QPainter& painter, const QRectF& area);
void fillCrisp(QPainter& painter, const QRectF& area, const QColor& colour);
/// For lines that run level or upright.
void drawCrisp(QPainter& painter, const QPolygonF& line, const QColor& colour);

}  // namespace bufscope
