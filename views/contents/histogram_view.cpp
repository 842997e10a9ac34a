#include "views/contents/histogram_view.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr double kFigureLine = 18;

QString figureText(double value) { return QString::number(value, 'g', 6); }

}  // namespace

HistogramView::HistogramView() { setAccessibleName("The histogram of the buffer's values"); }

void HistogramView::setShown(const Shown& shown) {
  shown_ = shown;
  update();
}

void HistogramView::setLogarithmic(bool isLogarithmic) {
  isLogarithmic_ = isLogarithmic;
  update();
}

QRectF HistogramView::plotArea() const {
  return QRectF(rect()).adjusted(84, 2 * kFigureLine + 18, -16, -24);
}

void HistogramView::paintFigures(QPainter& painter) const {
  const Theme& theme = themeOf(palette());
  const ViewedPair& pair = *shown_.pair;
  QRectF line(12, 6, width() - 24, kFigureLine);
  for (const std::size_t side : {0, 1}) {
    if (pair.sides[side].values.isEmpty()) continue;
    const Statistics& figures = shown_.figures->statistics[side];
    const QRectF swatch(line.left(), line.center().y() - 4, 9, 9);
    side == pair.main() ? painter.fillRect(swatch, theme.series[0])
                        : painter.fillRect(swatch.adjusted(0, 3, 0, -4), theme.series[1]);
    paintText(
        painter, line.adjusted(14, 0, 0, 0),
        pair.titles[side] + ": " +
            dotted(
                {figures.finite == 0 ? ""
                                     : QString("from %1 to %2, mean %3")
                                           .arg(figureText(figures.least), figureText(figures.most),
                                                figureText(figures.mean)),
                 figures.nans == 0 ? "" : toQt(countText(figures.nans)) + " NaN",
                 figures.infinities == 0 ? "" : toQt(countText(figures.infinities)) + " infinite"}),
        TextRole::Small, theme.text);
    line.translate(0, kFigureLine);
  }
}

void HistogramView::paintBars(QPainter& painter) const {
  const Theme& theme = themeOf(palette());
  const PairFigures& figures = *shown_.figures;
  const QRectF area = plotArea();
  const std::uint64_t most = std::max(
      {std::ranges::max(figures.counts[0]), std::ranges::max(figures.counts[1]), std::uint64_t{1}});
  const auto yOf = [&](std::uint64_t count) {
    const auto scaled = [this](std::uint64_t each) {
      return isLogarithmic_ ? std::log1p(each) : static_cast<double>(each);
    };
    return area.bottom() - area.height() * scaled(count) / scaled(most);
  };
  double lastLabel = -kFigureLine;
  for (std::uint64_t count = most; count > 0;
       count = static_cast<std::uint64_t>(std::pow(10, std::ceil(std::log10(count)) - 1))) {
    if (yOf(count) - lastLabel < kFigureLine || area.bottom() - yOf(count) < kFigureLine / 2)
      continue;
    lastLabel = yOf(count);
    painter.fillRect(QRectF(area.left(), lastLabel, area.width(), 1), theme.grid);
    paintText(painter, QRectF(0, lastLabel - kFigureLine / 2, area.left() - 8, kFigureLine),
              toQt(countText(count)), TextRole::Small, theme.muted, Qt::AlignRight);
  }
  const double step = area.width() / static_cast<double>(figures.bins.count);
  QPolygonF outline;
  for (std::size_t bin = 0; bin < figures.bins.count; ++bin) {
    const double left = area.left() + step * static_cast<double>(bin);
    painter.fillRect(QRectF(QPointF(left, yOf(figures.counts[shown_.pair->main()][bin])),
                            QPointF(left + std::max(step - 1, 1.0), area.bottom())),
                     theme.series[0]);
    outline << QPointF(left, yOf(figures.counts[0][bin]))
            << QPointF(left + step, yOf(figures.counts[0][bin]));
  }
  painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), theme.border);
  painter.setPen(QPen(theme.series[1], 2));
  if (shown_.pair->hasBoth()) painter.drawPolyline(outline);
  const QRectF axis(area.left(), area.bottom() + 2, area.width(), kFigureLine);
  for (const auto& [share, side] :
       {std::pair(0.0, Qt::AlignLeft), {0.5, Qt::AlignHCenter}, {1.0, Qt::AlignRight}})
    paintText(painter, axis,
              figureText(figures.bins.from +
                         share * figures.bins.width * static_cast<double>(figures.bins.count)),
              TextRole::Small, theme.muted, side);
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
  if (!shown_.figures) return;
  QPainter painter(this);
  paintFigures(painter);
  if (plotArea().isValid()) paintBars(painter);
}

bool HistogramView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || !shown_.figures) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  if (!plotArea().contains(help->pos())) return true;
  const Bins& bins = shown_.figures->bins;
  const auto bin =
      std::min(static_cast<std::size_t>((help->pos().x() - plotArea().left()) / plotArea().width() *
                                        static_cast<double>(bins.count)),
               bins.count - 1);
  const double from = bins.from + bins.width * static_cast<double>(bin);
  QStringList lines{
      QString("From %1 up to %2")
          .arg(bin == 0 ? "the lowest" : figureText(from),
               bin + 1 == bins.count ? "the highest" : figureText(from + bins.width))};
  for (const std::size_t side : {0, 1})
    if (!shown_.pair->sides[side].values.isEmpty())
      lines << shown_.pair->titles[side] + ": " +
                   toQt(countText(shown_.figures->counts[side][bin]));
  QToolTip::showText(help->globalPos(), plainTooltip(lines.join('\n')), this);
  return true;
}

}  // namespace bufscope
