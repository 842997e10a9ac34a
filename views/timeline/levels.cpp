#include "views/timeline/levels.h"

#include <QLocale>
#include <algorithm>

namespace bufscope {

std::vector<Plateau> visiblePlateaus(const Scene& scene, TrackId track, Time end) {
  const std::vector<Span>& levels = scene.data.spans(track);
  // Beyond what was read, the count is not known yet.
  end = std::min({end, scene.overview.summary.duration, scene.data.covered.to});
  std::vector<Plateau> plateaus;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const Time from = levels[i].start;
    const Time to = i + 1 < levels.size() ? levels[i + 1].start : std::max(end, levels[i].end);
    if (to >= scene.scale.range.from && from <= scene.scale.range.to)
      plateaus.push_back({from, to, &levels[i]});
  }
  return plateaus;
}

std::int64_t highestOf(const std::vector<Plateau>& plateaus) {
  std::int64_t highest = 0;
  for (const Plateau& plateau : plateaus) highest = std::max(highest, plateau.highest());
  return highest;
}

QString trendText(const std::vector<Plateau>& plateaus) {
  if (plateaus.empty()) return {};
  const QLocale english(QLocale::English);
  const QString first = english.toString(qlonglong{plateaus.front().level->value});
  const QString last = english.toString(qlonglong{plateaus.back().level->value});
  return first == last ? last : first + " → " + last;
}

double LevelPlot::y(std::int64_t value) const {
  const double share =
      static_cast<double>(value) / static_cast<double>(std::max<std::int64_t>(ceiling, 1));
  return std::round(row.bottom() - row.height() * std::clamp(share, 0.0, 1.0)) + 0.5;
}

QPolygonF LevelPlot::stepLine(const TimeScale& scale, const std::vector<Plateau>& plateaus) const {
  QPolygonF line;
  const auto add = [&](Time time, std::int64_t value) {
    line << QPointF(std::round(scale.x(time)) + 0.5, y(value));
  };
  for (const Plateau& plateau : plateaus) {
    const Span& level = *plateau.level;
    add(plateau.from, plateau.highest());
    if (plateau.highest() != level.value) {
      add(level.end, plateau.highest());
      add(level.end, level.value);
    }
    add(plateau.to, level.value);
  }
  return line;
}

void LevelPlot::addTargets(Canvas& canvas, TrackId track, const std::vector<Plateau>& plateaus,
                           bool onLineOnly) const {
  const TimeScale& scale = canvas.scene.scale;
  for (const Plateau& plateau : plateaus) {
    const double height = y(plateau.level->value);
    const double top = (onLineOnly ? height : row.top()) - 3;
    const double bottom = (onLineOnly ? height : row.bottom()) + 3;
    const QRectF area(QPointF(scale.x(plateau.from) - 2, top),
                      QPointF(scale.x(plateau.to) + 2, bottom));
    canvas.targets.push_back({area, track, *plateau.level});
  }
}

QPen referencesPen(const Theme& theme) { return {theme.references, 1}; }

QPen driverCountPen(const Theme& theme) {
  QPen pen(theme.driver, 1.5, Qt::SolidLine, Qt::FlatCap);
  pen.setDashPattern({2.5, 1.5});
  return pen;
}

QPen keptAlivePen(const Theme& theme) {
  QPen pen(theme.driver, 5, Qt::SolidLine, Qt::FlatCap);
  pen.setDashPattern({0.6, 0.4});
  return pen;
}

}  // namespace bufscope
