#include "views/timeline/minimap.h"

#include <QPainter>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/crisp.h"

namespace bufscope {
namespace {

constexpr double kMarkHeight = 4;

QRectF stretchOf(const TimeScale& scale, TimeRange range, const QRectF& row, double thinnest) {
  const double left = std::round(scale.x(range.from));
  const double width = std::max(std::round(scale.x(range.to)) - left, thinnest);
  return {std::min(left, row.right() - thinnest), row.top(), width, row.height()};
}

void paintActivity(Canvas& canvas, const TimeScale& scale, const QRectF& row) {
  const MinimapData& minimap = canvas.scene.minimap;
  if (minimap.activity.empty()) return;
  const TimeScale slices{minimap.run, 0, static_cast<double>(minimap.activity.size())};
  const QColor colour = translucent(canvas.scene.theme.lifetime, 170);
  for (int x = static_cast<int>(row.left()); x + 2 <= row.right(); x += 3) {
    const auto first = static_cast<std::size_t>(std::max(slices.x(scale.timeAt(x)), 0.0));
    const auto last = static_cast<std::size_t>(std::max(slices.x(scale.timeAt(x + 2)), 0.0));
    double activity = 0;
    for (std::size_t i = first; i <= last && i < minimap.activity.size(); ++i)
      activity = std::max(activity, minimap.activity[i]);
    const double height = std::max(std::round(activity * row.height()), 1.0);
    fillCrisp(canvas.painter, QRectF(x, row.bottom() - height, 2, height), colour);
  }
}

}  // namespace

void paintMinimap(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  const Theme& theme = scene.theme;
  QPainter& painter = canvas.painter;
  const Time duration = scene.overview.summary.duration;
  paintText(painter, TimelineAreas::headerOf(scene.areas.minimap).adjusted(12, 0, -8, 0),
            dotted({"Whole run", toQt(durationText(duration))}), TextRole::Small, theme.muted);

  const QRectF body = TimelineAreas::bodyOf(scene.areas.minimap);
  const QRectF strip = body.adjusted(0, 4, 0, -3);
  const TimeScale scale = scene.areas.scale(TimeRange::ofRun(duration));
  painter.save();
  painter.setClipRect(body);
  painter.fillRect(body, theme.panel);
  paintActivity(canvas, scale, strip.adjusted(0, kMarkHeight + 5, 0, -1));
  for (const Span& gap : scene.minimap.gaps)
    paintGapShade(painter, stretchOf(scale, {gap.start, gap.end}, body, 3), theme);

  const QRectF markRow(strip.left(), strip.top() + 2, strip.width(), kMarkHeight);
  for (const Severity severity : {Severity::Note, Severity::Warning, Severity::Error}) {
    for (const Span& mark : scene.minimap.marks) {
      if (severityOf(mark) != severity) continue;
      fillCrisp(painter, stretchOf(scale, {mark.start, mark.end}, markRow, 2),
                theme.ink(severity).line);
    }
  }

  painter.setPen(hairline(painter, theme.accent));
  painter.setBrush(translucent(theme.accent, 40));
  painter.drawRoundedRect(
      outlineOf(painter, stretchOf(scale, scene.scale.range, strip, 5).adjusted(0, -1, 0, 1)), 2,
      2);
  painter.restore();
}

}  // namespace bufscope
