#include "views/timeline/marks.h"

#include <QPainter>
#include <algorithm>

#include "views/shared/labels.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr double kHalfMark = kSeverityMarkSize / 2;
constexpr double kTickHeight = 3;

double markY(const QRectF& row) { return row.top() + 11.5; }

const Finding* selectedFinding(const Scene& scene, TrackId track) {
  const Selection& selection = scene.selection;
  const std::uint32_t owner =
      track.kind == TrackKind::BufferMarks ? number(selection.buffer) : number(selection.thread);
  const bool shown = owner == track.owner && scene.scale.range.contains(selection.time);
  return shown ? scene.overview.finding(selection.finding) : nullptr;
}

/// Beside its mark, on the right unless there is more room on the left.
QRectF calloutArea(const Finding& finding, double x, const QRectF& row) {
  constexpr double kDistance = 16;
  const double wanted =
      QFontMetricsF(fontFor(TextRole::SmallStrong)).horizontalAdvance(toQt(finding.title)) + 18;
  const double onRight = row.right() - x - kDistance - 4;
  const double onLeft = x - row.left() - kDistance - 4;
  const bool right = wanted <= onRight || onRight >= onLeft;
  const double width = std::min(wanted, right ? onRight : onLeft);
  return {std::round(right ? x + kDistance : x - kDistance - width) + 0.5, markY(row) - 9,
          std::ceil(width), 17};
}

void paintCallout(Canvas& canvas, const Finding& finding, QPointF mark, const QRectF& box) {
  QPainter& painter = canvas.painter;
  const Ink& ink = canvas.scene.theme.ink(finding.severity);
  painter.setPen(QPen(ink.line, 1));
  painter.drawLine(mark, QPointF(box.center().x(), mark.y()));
  painter.setBrush(ink.fill);
  painter.drawRoundedRect(box, 4, 4);
  paintText(painter, box.adjusted(8, 0, -6, 0), toQt(finding.title), TextRole::SmallStrong,
            ink.text);
  paintSeverityMark(painter, mark, finding.severity, canvas.scene.theme);
}

struct Symbol {
  double x;
  const Span* span;
};

/// Marks too close to tell apart share the symbol of the gravest.
std::vector<Symbol> spacedSymbols(const Scene& scene, const std::vector<Span>& marks) {
  constexpr double kPitch = kSeverityMarkSize + 2;
  std::vector<Symbol> symbols;
  for (const Span& mark : marks) {
    if (mark.end < scene.scale.range.from || mark.start > scene.scale.range.to) continue;
    const double x = std::max(scene.scale.x(mark.start), scene.scale.left);
    if (symbols.empty() || x - symbols.back().x >= kPitch)
      symbols.push_back({x, &mark});
    else if (mark.kind > symbols.back().span->kind)
      symbols.back() = {x, &mark};
  }
  return symbols;
}

}  // namespace

void paintMarks(Canvas& canvas, TrackId track, const QRectF& row) {
  const Scene& scene = canvas.scene;
  const std::vector<Span>& marks = scene.data.spans(track);
  const auto severity = [](const Span& mark) { return severityOf(mark).value_or(Severity::Note); };

  // Each occurrence keeps a tick, even where its symbol is shared or under the callout.
  for (const Span& mark : marks) {
    const double left = std::round(scene.scale.x(mark.start)) - 1;
    const double right = std::round(scene.scale.x(mark.end)) + 1;
    canvas.painter.fillRect(QRectF(left, row.bottom() - kTickHeight, right - left, kTickHeight),
                            scene.theme.ink(severity(mark)).line);
    canvas.targets.push_back({{left - 2, row.top(), right - left + 4, row.height()}, track, mark});
  }

  const Finding* selected = selectedFinding(scene, track);
  const QPointF selectedMark(scene.scale.x(scene.selection.time), markY(row));
  const QRectF callout = selected ? calloutArea(*selected, selectedMark.x(), row) : QRectF();
  const auto areaAround = [&row](double x) {
    return QRectF(x - kHalfMark, row.top(), kSeverityMarkSize, row.height());
  };
  const QRectF taken = selected ? callout.united(areaAround(selectedMark.x())) : QRectF();

  for (const Symbol& symbol : spacedSymbols(scene, marks)) {
    if (areaAround(symbol.x).intersects(taken)) continue;
    paintSeverityMark(canvas.painter, {symbol.x, markY(row)}, severity(*symbol.span), scene.theme);
    canvas.targets.push_back({areaAround(symbol.x), track, *symbol.span});
  }
  if (!selected) return;
  paintCallout(canvas, *selected, selectedMark, callout);
  const auto kind = static_cast<SpanKind>(number(SpanKind::NoteMark) + number(selected->severity));
  const Span mark{.start = scene.selection.time,
                  .end = scene.selection.time,
                  .kind = kind,
                  .call = scene.selection.call,
                  .value = number(selected->id)};
  canvas.targets.push_back({callout, track, mark});
  canvas.targets.push_back({areaAround(selectedMark.x()), track, mark});
}

}  // namespace bufscope
