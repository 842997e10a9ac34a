#include "views/charts/bar_chart.h"

#include <QKeyEvent>
#include <QPainter>
#include <algorithm>
#include <numeric>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr int kLegendRowHeight = 15;
constexpr int kLegendSwatchWidth = 22;

QBrush brushOfKind(const BarKind& kind, const Theme& theme) {
  const Ink& ink = theme.*kind.ink;
  if (kind.hatching == Qt::NoBrush) {
    // A pale fill needs an outline, for which a thin bar has no room.
    const bool isPale = std::abs(ink.fill.lightness() - theme.background.lightness()) < 60;
    return isPale ? translucent(ink.line, 170) : ink.fill;
  }
  QImage tile(8, 8, QImage::Format_RGB32);
  tile.fill(ink.fill);
  QPainter painter(&tile);
  painter.fillRect(tile.rect(), translucent(ink.line, 50));
  painter.fillRect(tile.rect(), QBrush(ink.line, kind.hatching));
  painter.end();
  return {tile};
}

Time roundedCeiling(Time atLeast) {
  for (Time decade = 1; decade < TimeRange::kLatest / 100; decade *= 10)
    for (const Time multiple : {10, 12, 16, 20, 24, 30, 40, 50, 60, 80})
      if (decade * multiple >= atLeast) return decade * multiple;
  return atLeast;
}

QString roundDurationText(Time duration) {
  return toQt(durationText(duration)).replace(".00 ", " ").replace(".0 ", " ");
}

}  // namespace

BarChart::BarChart(const QString& name, Order order) : Plot(name), order_(order) {}

void BarChart::setBars(std::vector<BarKind> kinds, std::vector<ChartBar> bars,
                       const QString& caption) {
  kinds_ = std::move(kinds);
  bars_ = std::move(bars);
  caption_ = caption;
  totals_.clear();
  for (const ChartBar& bar : bars_)
    totals_.push_back(std::accumulate(bar.parts.begin(), bar.parts.end(), Time{0}));
  usedKinds_.clear();
  // A kind that is too thin to see in every bar needs no place in the legend.
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    std::size_t bar = 0;
    while (bar < bars_.size() && bars_[bar].parts[kind] <= totals_[bar] / 200) ++bar;
    if (bar < bars_.size()) usedKinds_.push_back(kind);
  }
  ceiling_ = fittingCeiling();
  rebuild();
  pointAt(cursor_);
}

/// One frame in which a driver compiles would flatten all others. It is cut off, and marked.
Time BarChart::fittingCeiling() const {
  if (totals_.empty()) return 1;
  std::vector<Time> sorted = totals_;
  std::ranges::sort(sorted);
  const Time usual = sorted[(sorted.size() - 1) * 9 / 10];
  const bool cuts = order_ == Order::ByTime && sorted.back() / 4 > usual;
  return roundedCeiling(cuts ? 2 * usual : sorted.back());
}

void BarChart::setWindow(TimeRange range) {
  window_ = range;
  redraw();
}

void BarChart::pointAt(std::optional<Time> time) {
  cursor_ = time;
  const std::optional<std::size_t> bar = cursorBar();
  setAccessibleDescription(bar ? bars_[*bar].text : caption_);
  redraw();
}

std::optional<std::size_t> BarChart::cursorBar() const {
  std::optional<std::size_t> found;
  for (std::size_t bar = 0; cursor_ && bar < bars_.size(); ++bar) {
    if (bars_[bar].covers.from == *cursor_) return bar;
    if (order_ == Order::ByTime && bars_[bar].covers.contains(*cursor_)) found = bar;
  }
  return found;
}

void BarChart::moveCursor(std::size_t bar) { pointAt(bars_[bar].covers.from); }

/// A few bars do not grow to fill the chart.
std::size_t BarChart::slotCount() const {
  const double widest = order_ == Order::ByTime ? 40 : 130;
  return std::max(bars_.size(),
                  static_cast<std::size_t>(std::max(plotArea().width() / widest, 1.0)));
}

QRectF BarChart::slotOf(std::size_t bar) const {
  const QRectF area = plotArea();
  const double step = area.width() / static_cast<double>(slotCount());
  return {area.left() + step * static_cast<double>(bar), area.top(), step, area.height()};
}

std::size_t BarChart::barAt(double x) const {
  const double step = std::max(slotOf(0).width(), 0.01);
  return static_cast<std::size_t>(std::max((x - plotArea().left()) / step, 0.0));
}

int BarChart::legendRows() const { return std::max((height() - 4) / kLegendRowHeight, 1); }

int BarChart::legendColumnWidth() const {
  const QFontMetrics metrics(fontFor(TextRole::Small));
  int widest = 0;
  for (const std::size_t kind : usedKinds_)
    widest = std::max(widest, metrics.horizontalAdvance(kinds_[kind].name));
  return kLegendSwatchWidth + widest + 10;
}

void BarChart::rebuild() {
  const int columns = (static_cast<int>(usedKinds_.size()) + legendRows() - 1) / legendRows();
  setPlotMargins({60, order_ == Order::ByTime ? 28 : 36, 14 + columns * legendColumnWidth(), 20});
  std::vector<Layer> layers;
  for (const std::size_t kind : usedKinds_) {
    Layer& layer = layers.emplace_back(Layer{brushOfKind(kinds_[kind], theme())});
    layer.values.resize(static_cast<qsizetype>(slotCount()));
    for (std::size_t bar = 0; bar < bars_.size(); ++bar)
      layer.values[static_cast<qsizetype>(bar)] =
          static_cast<double>(std::max<Time>(bars_[bar].parts[kind], 0)) *
          static_cast<double>(ceiling_) / static_cast<double>(std::max(totals_[bar], ceiling_));
  }
  showLayers(layers, static_cast<double>(ceiling_));
}

void BarChart::paintBelow(QPainter& painter) {
  const std::optional<std::size_t> current = cursorBar();
  paintText(painter, captionArea(), current ? bars_[*current].text : caption_, TextRole::Small,
            current ? theme().text : theme().muted);
  if (bars_.empty()) return;
  paintGridLine(painter, 0, "0");
  if (plotArea().height() > 44) paintGridLine(painter, 0.5, roundDurationText(ceiling_ / 2));
  paintGridLine(painter, 1, roundDurationText(ceiling_));
  if (current && order_ == Order::ByRank)
    painter.fillRect(slotOf(*current).adjusted(0, -16, 0, 18), theme().selected);
  paintLegend(painter);
  paintLabels(painter);
}

void BarChart::paintLegend(QPainter& painter) const {
  const int rows = legendRows();
  const int step = legendColumnWidth();
  int place = 0;
  // From the top down, as they are stacked.
  for (auto kind = usedKinds_.rbegin(); kind != usedKinds_.rend(); ++kind, ++place) {
    const int column = place / rows;
    const QRectF row(plotArea().right() + 14 + column * step, 3 + place % rows * kLegendRowHeight,
                     step, kLegendRowHeight);
    painter.fillRect(QRectF(row.left(), row.top() + 2, 16, 11),
                     brushOfKind(kinds_[*kind], theme()));
    paintText(painter, row.adjusted(kLegendSwatchWidth, 0, 0, 0), kinds_[*kind].name,
              TextRole::Small, theme().muted);
  }
}

void BarChart::paintLabels(QPainter& painter) const {
  constexpr double kLabelWidth = 56;
  const double step = std::max(slotOf(0).width(), 0.01);
  const std::size_t every =
      order_ == Order::ByRank ? 1 : 5 * static_cast<std::size_t>(std::ceil(kLabelWidth / step / 5));
  const double room = step * static_cast<double>(every) - 4;
  for (std::size_t bar = 0; bar < bars_.size(); bar += every)
    paintText(painter, {slotOf(bar).center().x() - room / 2, plotArea().bottom() + 4, room, 14},
              bars_[bar].label, TextRole::Small, theme().muted, Qt::AlignHCenter);
}

/// Ranked bars each have their value. Of those that are cut off, the longest has.
void BarChart::paintTops(QPainter& painter) const {
  const auto longest = std::ranges::max_element(totals_) - totals_.begin();
  for (std::size_t bar = 0; bar < bars_.size(); ++bar) {
    const QRectF slot = slotOf(bar);
    const QString value = toQt(durationText(totals_[bar]));
    if (order_ == Order::ByRank) {
      const double share = static_cast<double>(totals_[bar]) / static_cast<double>(ceiling_);
      paintText(painter,
                {slot.left(), slot.bottom() - share * slot.height() - 15, slot.width(), 14}, value,
                TextRole::Small, theme().text, Qt::AlignHCenter);
    } else if (totals_[bar] > ceiling_) {
      const QPointF tip(slot.center().x(), slot.top() - 7);
      painter.setPen(Qt::NoPen);
      painter.setBrush(theme().text);
      painter.drawPolygon(QPolygonF({tip, tip + QPointF(4, 6), tip + QPointF(-4, 6)}));
      if (bar != static_cast<std::size_t>(longest)) continue;
      const double room =
          QFontMetricsF(fontFor(TextRole::SmallStrong)).horizontalAdvance(value) + 6;
      const bool fitsRight = slot.right() + room + 4 < plotArea().right();
      const QRectF label(fitsRight ? slot.right() + 3 : slot.left() - room - 3, slot.top(), room,
                         14);
      painter.fillRect(label, translucent(theme().background, 220));
      paintText(painter, label, value, TextRole::SmallStrong, theme().text, Qt::AlignHCenter);
    }
  }
}

void BarChart::paintAbove(QPainter& painter) {
  if (bars_.empty()) return;
  if (order_ == Order::ByTime) {
    const auto meets = [this](const ChartBar& bar) {
      return bar.covers.to > window_.from && bar.covers.from < window_.to;
    };
    const auto first = static_cast<std::size_t>(std::ranges::find_if(bars_, meets) - bars_.begin());
    const auto count = static_cast<std::size_t>(std::ranges::count_if(bars_, meets));
    if (count > 0 && count < bars_.size())
      paintWindow(painter, slotOf(first).left(), slotOf(first + count - 1).right());
    if (const std::optional<std::size_t> current = cursorBar()) {
      const QRectF slot = slotOf(*current);
      const double room = std::max(slot.width(), 7.0);
      painter.fillRect(QRectF(slot.center().x() - room / 2, slot.bottom() + 1, room, 4),
                       theme().text);
    }
  }
  painter.setRenderHint(QPainter::Antialiasing);
  paintTops(painter);
}

QString BarChart::tipAt(double x) const {
  return x >= plotArea().left() && barAt(x) < bars_.size() ? bars_[barAt(x)].text : QString();
}

void BarChart::clickAt(double x) {
  const std::size_t bar = barAt(x);
  if (bar >= bars_.size()) return;
  moveCursor(bar);
  onChosen(bar);
}

void BarChart::dragOver(double left, double right) {
  if (!onDragged || barAt(left) >= bars_.size()) return clickAt(left);
  onDragged(
      {bars_[barAt(left)].covers.from, bars_[std::min(barAt(right), bars_.size() - 1)].covers.to});
}

void BarChart::keyPressEvent(QKeyEvent* event) {
  if (bars_.empty()) return event->ignore();
  const std::optional<std::size_t> current = cursorBar();
  const std::size_t last = bars_.size() - 1;
  switch (event->key()) {
    case Qt::Key_Left:
      return moveCursor(std::max<std::size_t>(current.value_or(0), 1) - 1);
    case Qt::Key_Right:
      return moveCursor(current ? std::min(*current + 1, last) : 0);
    case Qt::Key_Home:
      return moveCursor(0);
    case Qt::Key_End:
      return moveCursor(last);
    case Qt::Key_Up:
      return moveCursor(std::ranges::max_element(totals_) - totals_.begin());
    case Qt::Key_Return:
    case Qt::Key_Enter:
      if (current) onChosen(*current);
      return;
    default:
      event->ignore();
  }
}

}  // namespace bufscope
