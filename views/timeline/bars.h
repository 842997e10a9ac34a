#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

/// By its kind alone.
const Ink& inkOf(const Span& span, const Theme& theme);
/// A kernel has a colour of its own, the fuller the more it writes. An estimate is only a pale,
/// dashed frame around where it may have happened.
Ink shownInk(const Span& span, const Scene& scene);
bool isKernel(const Span& span);

/// Small text on no bar, which no line behind it strikes through.
void paintLooseText(Canvas& canvas, const QRectF& room, const QString& text, const QColor& colour);
/// Writes the best of the span's captions that fits, in the painter's font.
void paintCaption(Canvas& canvas, const Span& span, const QRectF& room);
/// The same for a span too brief to hold it. Where spans crowd, it writes nothing.
void paintCaptionBeside(Canvas& canvas, const Span& span, const QRectF& room);
/// Where the span in view after `index` begins, or else the row ends.
double roomEnd(const Scene& scene, const std::vector<Span>& spans, std::size_t index);

/// Whether the span is selected, or belongs to the selected call or to its story.
bool isPointedAt(const Scene& scene, const Span& span);
void paintPointedAt(QPainter& painter, const QRectF& bar, const Theme& theme);

/// Where the span lies in a row.
QRectF barOf(const Scene& scene, const Span& span, const QRectF& row);

/// The bar of one span, without its caption. Shape and pattern say what colour says, too.
void paintBar(QPainter& painter, const QRectF& bar, const Span& span, const Scene& scene);

/// Shades a stretch in which records were lost, so that it does not look idle.
void paintGapShade(QPainter& painter, const QRectF& area, const Theme& theme);

/// The spans of a track as bars that fill the height of `row`. Captions are centred on the top
/// `captionHeight` pixels, and left out if that is 0.
void paintBars(Canvas& canvas, TrackId track, const QRectF& row, double captionHeight);
/// The same for some of its spans.
void paintBars(Canvas& canvas, TrackId track, const std::vector<Span>& spans, const QRectF& row,
               double captionHeight);

}  // namespace bufscope
