#pragma once

#include "views/timeline/scene.h"

// Host accesses, copies and cache work. Most are far too brief for a bar, so each has a symbol of
// fixed size.
namespace bufscope {

/// Spans that lie closer than this are folded, or their symbols would overlap.
inline constexpr double kTrafficSymbolSize = 11;

/// A dot for a write in a map, and a square for an access outside one, hollow for a read. Arrows
/// point down to the device and up to the host. A struck ring is a discard. Chevrons are cache
/// work, and point as the arrows do.
void paintTrafficSymbol(QPainter& painter, QPointF centre, SpanKind kind, const Theme& theme);

/// The spans of a HostAccesses, ShadowCopies or CacheMaintenance track.
void paintTraffic(Canvas& canvas, TrackId track, const QRectF& row);

}  // namespace bufscope
