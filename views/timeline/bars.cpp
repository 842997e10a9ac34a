#include "views/timeline/bars.h"

#include <QPainter>
#include <algorithm>

#include "views/shared/labels.h"
#include "views/shared/span_text.h"
#include "views/timeline/crisp.h"

namespace bufscope {
namespace {

constexpr double kThinnestBar = 2;
constexpr double kThinnestOutlinedBar = 5;
constexpr double kArrowLength = 7;
constexpr double kCaptionMargin = 5;
constexpr double kLeastRoomBeside = 45;
constexpr double kThinnestNamedMap = 20;

bool isUnfinishedCall(const Span& span) {
  return span.end == kOpenEnd && span.kind <= SpanKind::FailedCall;
}

Ink kernelInk(const Span& span, const Scene& scene) {
  const Theme& theme = scene.theme;
  // A block of several launches may hold other kernels than the one that it is named after.
  const bool isOneKernel = span.count == 1 || scene.overview.kernelOrder.size() == 1;
  const QColor colour =
      theme.kernelColour(isOneKernel ? scene.overview.orderOfKernel(span.label) : std::nullopt);
  if (span.kind == SpanKind::KernelRead)
    return {blend(theme.background, colour, 0.15F), colour, blend(colour, theme.text, 0.4F)};
  if (span.kind == SpanKind::KernelMayWrite)
    return {blend(theme.background, colour, 0.45F), colour, theme.text};
  return {colour, colour, theme.background};
}

void paintOutline(QPainter& painter, const QRectF& bar, const Span& span) {
  const QRectF edge = outlineOf(painter, bar);
  if (span.end != kOpenEnd) return painter.drawRoundedRect(edge, 2.5, 2.5);
  const double neck = std::max(edge.left(), edge.right() - kArrowLength);
  painter.drawPolygon(QPolygonF({edge.topLeft(),
                                 {neck, edge.top()},
                                 {edge.right(), edge.center().y()},
                                 {neck, edge.bottom()},
                                 edge.bottomLeft()}));
}

void paintHatching(QPainter& painter, const QRectF& area, const QColor& colour, bool rising) {
  constexpr int kPitch = 7;
  if (area.width() <= 0) return;
  painter.save();
  painter.setClipRect(area, Qt::IntersectClip);
  painter.setPen(QPen(colour, 1));
  const double low = rising ? area.bottom() : area.top();
  const double high = rising ? area.top() : area.bottom();
  for (int x = static_cast<int>(area.left() - area.height()); x < area.right(); x += kPitch)
    painter.drawLine(QPointF(x, low), QPointF(x + area.height(), high));
  painter.restore();
}

void paintPattern(QPainter& painter, const QRectF& bar, const Span& span, const Ink& ink) {
  const QRectF inside = bar.adjusted(1, 1, span.end == kOpenEnd ? -kArrowLength : -1, -1);
  // Stripes would drown the dashes of an estimate.
  if (span.count > 1 && !span.estimated) {
    const QColor stripe = translucent(ink.text, 70);
    for (int x = static_cast<int>(inside.left()) + 2; x < inside.right() - 1; x += 3)
      fillCrisp(painter, QRectF(x, inside.top(), 1, inside.height()), stripe);
    return;
  }
  const bool invalidates = span.kind == SpanKind::MappedToInvalidate;
  const QColor hatch = translucent(ink.line, 70);
  if (invalidates || span.kind == SpanKind::MappedForWriting)
    paintHatching(painter, inside, hatch, true);
  if (invalidates) paintHatching(painter, inside, hatch, false);
}

QString captionThatFits(const QStringList& captions, const QFontMetricsF& metrics, double width) {
  for (const QString& caption : captions)
    if (metrics.horizontalAdvance(caption) <= width) return caption;
  constexpr qsizetype kFewestLetters = 5;
  const QString shortened = metrics.elidedText(captions.last(), Qt::ElideRight, width);
  // Half a count would be a wrong count.
  return shortened.size() > kFewestLetters && !shortened.startsWith(u'×') ? shortened : QString();
}

}  // namespace

QRectF barOf(const Scene& scene, const Span& span, const QRectF& row) {
  const double left = std::round(scene.scale.x(span.start));
  double right = std::round(scene.scale.x(span.end));
  if (span.end == kOpenEnd) right = std::max(scene.scale.right() - 2, left + kArrowLength + 2);
  const QRectF bar(left, row.top(), std::max(right - left, kThinnestBar), row.height());
  // A callback stands out around the calls that are made inside it.
  return span.kind == SpanKind::Callback ? bar.adjusted(0, -3, 0, 3) : bar;
}

const Ink& inkOf(const Span& span, const Theme& theme) {
  if (isUnfinishedCall(span) && span.kind != SpanKind::Callback) return theme.warning;
  switch (span.kind) {
    case SpanKind::Callback:
    case SpanKind::HeldEvent:
      return theme.callback;
    case SpanKind::WaitingCall:
    case SpanKind::Frame:
      return theme.waitingCall;
    case SpanKind::FailedCall:
      return theme.error;
    case SpanKind::TransferRead:
      return theme.transferRead;
    case SpanKind::TransferWrite:
      return theme.transferWrite;
    case SpanKind::MapCommand:
    case SpanKind::MappedForReading:
      return theme.mapRead;
    case SpanKind::MappedForWriting:
    case SpanKind::MappedToInvalidate:
    case SpanKind::HostWrite:
      return theme.mapWrite;
    case SpanKind::CopyToHost:
    case SpanKind::CopyToDevice:
    case SpanKind::Discard:
      return theme.shadowCopy;
    case SpanKind::CacheClean:
    case SpanKind::CacheInvalidate:
    case SpanKind::CacheCleanAndInvalidate:
      return theme.cache;
    case SpanKind::CameraOwns:
      return theme.camera;
    case SpanKind::StrayHostRead:
    case SpanKind::StrayHostWrite:
      return theme.strayAccess;
    default:
      return theme.call;
  }
}

bool isKernel(const Span& span) {
  return span.kind >= SpanKind::KernelRead && span.kind <= SpanKind::Kernel;
}

Ink shownInk(const Span& span, const Scene& scene) {
  const Theme& theme = scene.theme;
  const Ink ink = isKernel(span) ? kernelInk(span, scene) : inkOf(span, theme);
  if (!span.estimated) return ink;
  return {blend(theme.background, ink.line, 0.16F), ink.line, theme.text};
}

void paintCaption(Canvas& canvas, const Span& span, const QRectF& room) {
  if (room.width() < 12 || room.height() <= 0) return;
  QPainter& painter = canvas.painter;
  const QFontMetricsF metrics(painter.font());
  const QString caption = captionThatFits(spanCaptions(span, canvas.scene.data.label(span.label)),
                                          metrics, room.width());
  if (caption.isEmpty()) return;
  const Ink ink = shownInk(span, canvas.scene);
  // Clears the pattern from behind the letters.
  painter.fillRect(
      QRectF(room.left() - 2, room.center().y() - 6, metrics.horizontalAdvance(caption) + 4, 12),
      ink.fill);
  painter.setPen(ink.text);
  painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, caption);
}

void paintLooseText(Canvas& canvas, const QRectF& room, const QString& text, const QColor& colour) {
  if (text.isEmpty()) return;
  const double width = QFontMetricsF(fontFor(TextRole::Small)).horizontalAdvance(text);
  canvas.painter.fillRect(
      QRectF(room.left() - 1, room.center().y() - 6, std::min(width, room.width()) + 2, 13),
      canvas.ground);
  paintText(canvas.painter, room, text, TextRole::Small, colour);
}

void paintCaptionBeside(Canvas& canvas, const Span& span, const QRectF& room) {
  if (room.width() < kLeastRoomBeside || room.height() <= 0) return;
  const Scene& scene = canvas.scene;
  const QString caption = captionThatFits(captionsBeside(span, scene.data.label(span.label)),
                                          QFontMetricsF(fontFor(TextRole::Small)), room.width());
  canvas.painter.save();
  paintLooseText(canvas, room, caption, inkOf(span, scene.theme).text);
  canvas.painter.restore();
}

double roomEnd(const Scene& scene, const std::vector<Span>& spans, std::size_t index) {
  for (std::size_t next = index + 1; next < spans.size(); ++next) {
    if (spans[next].end >= scene.scale.range.from)
      return std::min(scene.scale.x(spans[next].start), scene.scale.right());
  }
  return scene.scale.right();
}

bool isPointedAt(const Scene& scene, const Span& span) {
  const CallId call = scene.step ? scene.step->call : scene.selection.call;
  if (scene.selection.span == span) return true;
  // A camera's spans are numbered on their own.
  const auto& selected = scene.selection.span;
  if (span.count > 1 || span.call == CallId{} || span.kind == SpanKind::CameraOwns ||
      (selected && (selected->count > 1 || selected->kind == SpanKind::CameraOwns)))
    return false;
  const std::vector<CallId>& story = scene.links.story;
  return span.call == call ||
         (!scene.step && std::count(story.begin(), story.end(), span.call) > 0);
}

void paintPointedAt(QPainter& painter, const QRectF& bar, const Theme& theme) {
  painter.setPen(QPen(theme.text, 1.5));
  painter.setBrush(Qt::NoBrush);
  painter.drawRoundedRect(bar.adjusted(-1, -1, 1, 1), 3, 3);
}

void paintGapShade(QPainter& painter, const QRectF& area, const Theme& theme) {
  painter.fillRect(area, translucent(theme.muted, 50));
  paintHatching(painter, area, translucent(theme.muted, 90), false);
}

void paintBar(QPainter& painter, const QRectF& bar, const Span& span, const Scene& scene) {
  const Ink ink = shownInk(span, scene);
  if (bar.width() < kThinnestOutlinedBar) {
    fillCrisp(painter, bar, translucent(ink.line, span.estimated ? 130 : 210));
    return;
  }
  QPen outline = hairline(painter, ink.line);
  if (span.estimated) outline.setDashPattern({3, 2});
  painter.setPen(outline);
  painter.setBrush(ink.fill);
  paintOutline(painter, bar, span);
  paintPattern(painter, bar, span, ink);
}

void paintBars(Canvas& canvas, TrackId track, const QRectF& row, double captionHeight) {
  paintBars(canvas, track, canvas.scene.data.spans(track), row, captionHeight);
}

void paintBars(Canvas& canvas, TrackId track, const std::vector<Span>& spans, const QRectF& row,
               double captionHeight) {
  const Scene& scene = canvas.scene;
  QPainter& painter = canvas.painter;
  const bool quiet = track.kind == TrackKind::ThreadCalls ||
                     track.kind == TrackKind::BufferEvents || track.kind == TrackKind::Frames;
  painter.setFont(fontFor(quiet ? TextRole::Small : TextRole::SmallStrong));
  std::vector<QRectF> pointedAt;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const Span& span = spans[i];
    if (span.end < scene.scale.range.from || span.start > scene.scale.range.to) continue;
    const QRectF bar = barOf(scene, span, row);
    paintBar(painter, bar, span, scene);

    // The caption stays in view, and ends where a later span is drawn over this one.
    const double next = roomEnd(scene, spans, i);
    const double end = std::min(
        std::min(bar.right(), row.right()) - (span.end == kOpenEnd ? kArrowLength : 0), next);
    const double start = std::max(bar.left(), row.left()) + kCaptionMargin;
    // Nothing else shares a map's caption line, so one that is unmapped at once can be named too.
    if (track.kind == TrackKind::BufferMaps && span.count == 1 && span.end != kOpenEnd &&
        bar.width() < kThinnestNamedMap)
      paintCaptionBeside(canvas, span,
                         {bar.right() + 4, row.top(), next - bar.right() - 8, captionHeight});
    else
      paintCaption(canvas, span, {start, row.top(), end - start - 3, captionHeight});

    if (!scene.filter.isEmpty() && span.count == 1 && track.kind != TrackKind::BufferMaps &&
        scene.data.label(span.label).contains(scene.filter, Qt::CaseInsensitive))
      fillCrisp(painter, {bar.left(), bar.bottom() + 1, bar.width(), 2}, scene.theme.accent);

    const double slack = bar.width() < kThinnestOutlinedBar ? 2 : 0;
    canvas.targets.push_back({bar.adjusted(-slack, 0, slack, 0), track, span});
    if (isPointedAt(scene, span)) pointedAt.push_back(bar);
  }
  for (const QRectF& bar : pointedAt) paintPointedAt(painter, bar, scene.theme);
}

}  // namespace bufscope
