#include "views/timeline/marks.h"

#include <QPainter>
#include <algorithm>

#include "views/shared/labels.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/crisp.h"

namespace bufscope {
namespace {

constexpr double kHalfMark = kSeverityMarkSize / 2;
constexpr double kTickHeight = 3;

double markY(const QRectF& row) { return row.top() + 11.5; }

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
  painter.setPen(hairline(painter, ink.line));
  painter.drawLine(mark, QPointF(box.center().x(), mark.y()));
  painter.setBrush(ink.fill);
  painter.drawRoundedRect(outlineOf(painter, box.adjusted(-0.5, -0.5, 0.5, 0.5)), 4, 4);
  paintText(painter, box.adjusted(8, 0, -6, 0), toQt(finding.title), TextRole::SmallStrong,
            ink.text);
  paintSeverityMark(painter, mark, finding.severity, canvas.scene.theme);
}

struct Symbol {
  double x;
  const Span* span;
};

/// Marks too close to tell apart share the symbol of the most severe.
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

/// Writes the finding's title from its symbol up to `end`, and says whether there was room.
bool paintAnnotation(Canvas& canvas, const Finding& finding, double x, double end,
                     const QRectF& row) {
  constexpr double kLeastRoom = 150;
  const double left = x + kHalfMark + 4;
  const QRectF room(left, markY(row) - 8, end - left - 6, 16);
  const QString title = toQt(finding.title);
  const double wanted = QFontMetricsF(fontFor(TextRole::Small)).horizontalAdvance(title);
  if (room.width() < std::min(wanted + 1, kLeastRoom)) return false;
  paintLooseText(canvas, room, title, canvas.scene.theme.ink(finding.severity).text);
  return true;
}

}  // namespace

void paintMarks(Canvas& canvas, TrackId track, const std::vector<Span>& marks, const QRectF& row,
                MarkStyle style) {
  const Scene& scene = canvas.scene;
  const auto severity = [](const Span& mark) { return severityOf(mark).value_or(Severity::Note); };

  // Each occurrence keeps a tick, even where its symbol is shared or under the callout.
  for (const Span& mark : marks) {
    const double left = std::round(scene.scale.x(mark.start)) - 1;
    const double right = std::round(scene.scale.x(mark.end)) + 1;
    fillCrisp(canvas.painter, QRectF(left, row.bottom() - kTickHeight, right - left, kTickHeight),
              scene.theme.ink(severity(mark)).line);
    canvas.targets.push_back({{left - 2, row.top(), right - left + 4, row.height()}, track, mark});
  }

  const Finding* selected = style.holdsSelection && scene.scale.range.contains(scene.selection.time)
                                ? scene.overview.finding(scene.selection.finding)
                                : nullptr;
  const QPointF selectedMark(scene.scale.x(scene.selection.time), markY(row));
  const QRectF callout = selected ? calloutArea(*selected, selectedMark.x(), row) : QRectF();
  const auto areaAround = [&row](double x) {
    return QRectF(x - kHalfMark, row.top(), kSeverityMarkSize, row.height());
  };
  const QRectF taken = selected ? callout.united(areaAround(selectedMark.x())) : QRectF();

  std::vector<const Finding*> named{selected, nullptr};
  const std::vector<Symbol> symbols = spacedSymbols(scene, marks);
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const Symbol& symbol = symbols[i];
    if (areaAround(symbol.x).intersects(taken)) continue;
    paintSeverityMark(canvas.painter, {symbol.x, markY(row)}, severity(*symbol.span), scene.theme);
    canvas.targets.push_back({areaAround(symbol.x), track, *symbol.span});

    const Finding* finding = scene.overview.finding(static_cast<FindingId>(symbol.span->value));
    if (!style.annotated || std::count(named.begin(), named.end(), finding) > 0) continue;
    double end = i + 1 < symbols.size() ? symbols[i + 1].x - kHalfMark : row.right();
    if (selected && symbol.x < taken.left()) end = std::min(end, taken.left());
    if (paintAnnotation(canvas, *finding, symbol.x, end, row)) named.push_back(finding);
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
