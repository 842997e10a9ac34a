#include "views/charts/level_chart.h"

#include <QKeyEvent>
#include <QPainter>
#include <algorithm>

#include "model/data/wording.h"
#include "model/query/ruler_ticks.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

std::int64_t topOfLevel(const Span& level) { return std::max(level.value, level.peak); }

}  // namespace

LevelChart::LevelChart(Document& document, TrackKind track)
    : Plot(track == TrackKind::LiveBytes ? "Live memory" : "Live events"),
      document_(document),
      countsBytes_(track == TrackKind::LiveBytes) {
  setPlotMargins({countsBytes_ ? 66 : 58, 28, 14, 20});
  connect(&document, &Document::rangeChanged, this, &LevelChart::redraw);
  connect(&document, &Document::selectionChanged, this, &LevelChart::redraw);
}

void LevelChart::setLevels(std::vector<Span> levels) { setLevels(std::move(levels), {}, 1); }

void LevelChart::setLevels(std::vector<Span> levels, std::vector<SiteBand> bands,
                           Time columnWidth) {
  bands_ = std::move(bands);
  columnWidth_ = columnWidth;
  levels_ = std::move(levels);
  duration_ = document_.overview()->summary.duration;
  peak_ = 0;
  for (const Span& level : levels_) peak_ = std::max(peak_, topOfLevel(level));
  setAccessibleDescription(summaryText());
  rebuild();
}

TimeScale LevelChart::scale() const {
  return {TimeRange::ofRun(duration_), plotArea().left(), plotArea().width()};
}

QString LevelChart::amountText(std::int64_t amount) const {
  const auto count = static_cast<std::uint64_t>(amount);
  return toQt(countsBytes_ ? bytesText(count) : countText(count));
}

QString LevelChart::summaryText() const {
  if (peak_ == 0) return {};
  return QString("at most %1, %2 %3")
      .arg(amountText(peak_), levels_.back().value == 0 ? "none" : amountText(levels_.back().value),
           document_.overview()->summary.finished ? "at the end" : "now");
}

void LevelChart::rebuild() {
  QList<QPointF> outline;
  std::int64_t held = 0;
  const auto stepTo = [&](Time time, std::int64_t amount) {
    outline << QPointF(static_cast<double>(time), static_cast<double>(held))
            << QPointF(static_cast<double>(time), static_cast<double>(amount));
    held = amount;
  };
  for (const Span& level : levels_) {
    stepTo(level.start, topOfLevel(level));
    if (held != level.value) stepTo(level.end, level.value);
  }
  if (!levels_.empty()) stepTo(std::max(duration_, levels_.back().end), held);
  const Ink& ink = countsBytes_ ? theme().call : theme().warning;
  std::vector<Area> areas = stackedBands();
  areas.insert(areas.begin(), {outline, translucent(ink.line, 60), QPen(ink.line, 1)});
  showAreas(areas, {static_cast<double>(scale().range.to), static_cast<double>(peak_)});
}

std::vector<Plot::Area> LevelChart::stackedBands() const {
  std::vector<Area> areas;
  areas.reserve(bands_.size());
  for (std::size_t band = 0; band < bands_.size(); ++band)
    areas.push_back({.fill = theme().series.at(band), .edge = QPen(Qt::NoPen)});
  auto level = levels_.begin();
  std::int64_t held = 0;
  for (std::size_t column = 0; !bands_.empty() && column < bands_.front().bytes.size(); ++column) {
    const Time start = static_cast<Time>(column) * columnWidth_;
    // Sites that peak one after the other within a column must not add up to more than there was.
    std::int64_t total = held;
    for (; level != levels_.end() && level->start < start + columnWidth_; ++level) {
      total = std::max(total, topOfLevel(*level));
      held = level->value;
    }
    std::int64_t sum = 0;
    for (std::size_t band = 0; band < bands_.size(); ++band) {
      sum = std::min(sum + bands_[band].bytes[column], total);
      for (const Time time : {start, std::min(start + columnWidth_, duration_)})
        areas[band].outline << QPointF(static_cast<double>(time), static_cast<double>(sum));
    }
  }
  std::ranges::reverse(areas);
  return areas;
}

void LevelChart::paintBelow(QPainter& painter) {
  const QRectF area = plotArea();
  QRectF caption = captionArea().translated(0, 2);
  caption.setLeft(
      caption.left() + 8 +
      paintText(painter, caption, accessibleName(), TextRole::SmallStrong, theme().text));
  paintText(painter, caption, summaryText(), TextRole::Small, theme().muted);
  if (peak_ == 0) {
    paintText(painter, rect(),
              QString(countsBytes_ ? "The program held no buffer" : "The program held no event") +
                  (document_.overview()->summary.finished ? "." : " so far."),
              TextRole::Body, theme().muted, Qt::AlignHCenter);
    return;
  }
  paintGridLine(painter, 0, "0");
  paintGridLine(painter, 1, amountText(peak_));
  for (const Tick& tick : rulerTicks(scale(), 70).ticks) {
    const double x = std::round(scale().x(tick.time));
    painter.fillRect(QRectF(x, area.top(), 1, area.height() + 3), theme().grid);
    if (x + 24 < width())
      paintText(painter, {x - 35, area.bottom() + 3, 70, 14}, toQt(tick.label), TextRole::Small,
                theme().muted, Qt::AlignHCenter);
  }
}

void LevelChart::paintAbove(QPainter& painter) {
  if (peak_ == 0) return;
  const TimeScale across = scale();
  if (const TimeRange range = document_.range(); range.from > 0 || range.to < duration_)
    paintWindow(painter, across.x(range.from), across.x(range.to));
  const Selection& selection = document_.selection();
  const BufferInfo* buffer = document_.overview()->buffer(selection.buffer);
  const QRectF area = plotArea();
  if (selection.hasFinding() || selection.span) {
    const double x = std::min(across.x(selection.time), area.right());
    painter.setPen(QPen(theme().text, 1, Qt::DotLine));
    painter.drawLine(QPointF(x, area.top() - 5), QPointF(x, area.bottom()));
  } else if (buffer) {
    const double left = across.x(buffer->created);
    const double right = across.x(std::min(buffer->released, duration_));
    painter.fillRect(QRectF(left, area.bottom() - 1, std::max(right - left, 3.0), 3),
                     theme().accent);
  }
}

QString LevelChart::tipAt(double x) const {
  const Time time = scale().timeAt(x);
  if (peak_ == 0 || time < 0 || time > duration_) return {};
  const auto after = std::ranges::upper_bound(levels_, time, {}, &Span::start);
  const Span level = after == levels_.begin() ? Span() : *std::prev(after);
  QString tip = amountText(level.value) + " at " + momentText(time);
  if (topOfLevel(level) > level.value)
    tip += QString(", after a peak of %1").arg(amountText(topOfLevel(level)));
  const auto column = static_cast<std::size_t>(time / columnWidth_);
  for (const SiteBand& band : bands_)
    if (column < band.bytes.size() && band.bytes[column] > 0)
      tip += '\n' + band.name + ": " + amountText(band.bytes[column]);
  return tip + "\nDrag to show a stretch in the timeline. Keys: ←, →, +, − and Home.";
}

void LevelChart::moveTimeline(TimeRange range) {
  if (peak_ > 0) document_.setRange(range.keptWithin(scale().range));
}

void LevelChart::clickAt(double x) { moveTimeline(document_.range().centredOn(scale().timeAt(x))); }

void LevelChart::dragOver(double left, double right) {
  moveTimeline({scale().timeAt(left), scale().timeAt(right)});
}

void LevelChart::keyPressEvent(QKeyEvent* event) {
  const TimeRange range = document_.range();
  switch (event->key()) {
    case Qt::Key_Left:
      return moveTimeline(range.shifted(-range.length() / 2));
    case Qt::Key_Right:
      return moveTimeline(range.shifted(range.length() / 2));
    case Qt::Key_Plus:
    case Qt::Key_Equal:
      return moveTimeline(range.scaled(0.5, range.centre()));
    case Qt::Key_Minus:
      return moveTimeline(range.scaled(2, range.centre()));
    case Qt::Key_Home:
      return moveTimeline(scale().range);
    default:
      event->ignore();
  }
}

}  // namespace bufscope
