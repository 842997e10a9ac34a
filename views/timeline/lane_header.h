#pragma once

#include <QString>
#include <optional>

#include "views/timeline/scene.h"

// What the headers of all lanes have in common.
namespace bufscope {

/// The nth line of text in a header. Line 0 is for the lane's name.
QRectF headerLine(const Lane& lane, const QRectF& area, int line);

struct LaneTitle {
  QString name;
  QString note;  ///< The header's tooltip.
  std::optional<Severity> worst;
  QString tag;  ///< At the right edge. The name is shortened for it.
};

/// Line 0, with the controls that open and pin the lane. Returns the room left after the name.
QRectF paintLaneTitle(Canvas& canvas, const Lane& lane, const QRectF& area, const LaneTitle& title);

/// A triangle that points down when `open`, and else to the right.
void paintDisclosure(QPainter& painter, QPointF centre, bool open, const QColor& colour);

/// Whether it is known that a buffer which the host shares is zero-copy, or is not.
/// Shortens in the middle, since names and sites differ at their ends.
QString withEndKept(const QString& text, TextRole role, double width);

bool hasVerdict(const BufferInfo& buffer);
/// "shadowed · measured". A verdict that is only inferred has a dashed outline and no fill.
void paintVerdictBadge(Canvas& canvas, const BufferInfo& buffer, const QRectF& line);

}  // namespace bufscope
