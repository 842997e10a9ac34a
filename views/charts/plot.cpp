#include "views/charts/plot.h"

#include <QAreaSeries>
#include <QBarSet>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLegend>
#include <QLineSeries>
#include <QMouseEvent>
#include <QStackedBarSeries>
#include <QToolTip>
#include <QValueAxis>
#include <algorithm>

#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {

class Plot::View : public QChartView {
 public:
  explicit View(Plot& plot)
      : QChartView(&plot), plot_(plot), across_(new QValueAxis), up_(new QValueAxis) {
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setViewportUpdateMode(FullViewportUpdate);
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->addAxis(across_, Qt::AlignBottom);
    chart()->addAxis(up_, Qt::AlignLeft);
    across_->hide();
    up_->hide();
  }

  void replaceSeries(const QList<QAbstractSeries*>& all, const QRectF& values) {
    chart()->removeAllSeries();
    for (QAbstractSeries* series : all) {
      chart()->addSeries(series);
      series->attachAxis(across_);
      series->attachAxis(up_);
    }
    across_->setRange(values.left(), values.right());
    up_->setRange(0, std::max(values.height(), 1.0));
    viewport()->update();
  }

 protected:
  void drawBackground(QPainter* painter, const QRectF& area) override {
    painter->fillRect(area, plot_.theme().background);
    painter->save();
    plot_.paintBelow(*painter);
    painter->restore();
  }

  void drawForeground(QPainter* painter, const QRectF& /*area*/) override {
    painter->save();
    plot_.paintAbove(*painter);
    if (plot_.isDragging())
      plot_.paintWindow(*painter, std::min(*plot_.pressedAt_, plot_.draggedTo_),
                        std::max(*plot_.pressedAt_, plot_.draggedTo_));
    if (plot_.hasFocus()) painter->fillRect(0, 0, 3, height(), plot_.theme().accent);
    painter->restore();
  }

 private:
  Plot& plot_;
  QValueAxis* across_;
  QValueAxis* up_;
};

Plot::Plot(const QString& name) : view_(new View(*this)) {
  setAccessibleName(name);
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

QRectF Plot::plotArea() const { return rect().marginsRemoved(margins_); }

QRectF Plot::captionArea() const { return {12, 1, plotArea().right() - 12, 16}; }

void Plot::setPlotMargins(QMargins margins) {
  margins_ = margins;
  view_->chart()->setMargins(margins);
}

void Plot::showLayers(const std::vector<Layer>& layers, double ceiling) {
  auto* series = new QStackedBarSeries;
  series->setBarWidth(0.72);
  qsizetype count = 1;
  for (const Layer& layer : layers) {
    auto* set = new QBarSet({});
    set->append(layer.values);
    set->setBrush(layer.brush);
    set->setPen(QPen(Qt::NoPen));
    series->append(set);
    count = std::max(count, layer.values.size());
  }
  view_->replaceSeries({series}, {-0.5, 0, static_cast<double>(count), ceiling});
}

void Plot::showAreas(const std::vector<Area>& areas, QPointF top) {
  QList<QAbstractSeries*> all;
  for (const Area& area : areas) {
    auto* line = new QLineSeries;
    line->replace(area.outline);
    auto* series = new QAreaSeries(line);
    line->setParent(series);
    series->setBrush(area.fill);
    series->setPen(area.edge);
    all << series;
  }
  view_->replaceSeries(all, {QPointF(), top});
}

void Plot::redraw() { view_->viewport()->update(); }

void Plot::paintGridLine(QPainter& painter, double share, const QString& label) const {
  const QRectF area = plotArea();
  const double y = std::round(area.bottom() - share * area.height());
  painter.fillRect(QRectF(area.left(), y, area.width(), 1),
                   share == 0 ? theme().border : theme().grid);
  paintText(painter, {4, y - 7, area.left() - 10, 14}, label, TextRole::Small, theme().muted,
            Qt::AlignRight);
}

void Plot::paintWindow(QPainter& painter, double left, double right) const {
  const QRectF area = plotArea();
  left = std::clamp(left, area.left(), area.right());
  right = std::clamp(right, left, area.right());
  painter.setPen(theme().accent);
  painter.setBrush(translucent(theme().accent, 28));
  painter.drawRect(QRectF(left, area.top() - 2, std::max(right - left, 2.0), area.height() + 2));
}

bool Plot::event(QEvent* event) {
  switch (event->type()) {
    case QEvent::Resize:
      view_->setGeometry(rect());
      rebuild();
      break;
    case QEvent::PaletteChange:
      rebuild();
      break;
    case QEvent::FocusIn:
    case QEvent::FocusOut:
      redraw();
      break;
    case QEvent::ToolTip: {
      const auto* help = static_cast<QHelpEvent*>(event);
      QToolTip::showText(help->globalPos(), plainTooltip(tipAt(help->x())), this);
      return true;
    }
    default:
      break;
  }
  return QWidget::event(event);
}

bool Plot::isDragging() const {
  constexpr double kShortestDrag = 4;
  return pressedAt_ && std::abs(draggedTo_ - *pressedAt_) >= kShortestDrag;
}

void Plot::mousePressEvent(QMouseEvent* event) {
  const double x = event->position().x();
  if (event->button() != Qt::LeftButton || x < plotArea().left() || x > plotArea().right()) return;
  pressedAt_ = draggedTo_ = x;
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  draggedTo_ = std::clamp(event->position().x(), plotArea().left(),
                          std::max(plotArea().left(), plotArea().right()));
  redraw();
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || !pressedAt_) return;
  mouseMoveEvent(event);
  const bool dragged = isDragging();
  const double from = *std::exchange(pressedAt_, std::nullopt);
  dragged ? dragOver(std::min(from, draggedTo_), std::max(from, draggedTo_)) : clickAt(from);
}

}  // namespace bufscope
