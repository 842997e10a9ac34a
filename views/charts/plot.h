#pragma once

#include <QBrush>
#include <QList>
#include <QPen>
#include <QWidget>
#include <optional>
#include <vector>

#include "views/shared/theme.h"

namespace bufscope {

/// A chart. Qt Charts draws its series, but none of its text: that would be taken for HTML, and
/// turn into dots in a low tab.
class Plot : public QWidget {
 public:
  /// Where the series are.
  QRectF plotArea() const;

 protected:
  /// One part of each stacked bar.
  struct Layer {
    QBrush brush;
    QList<qreal> values;
  };

  /// Filled down to zero, over those before it.
  struct Area {
    QList<QPointF> outline;
    QColor fill;
    QPen edge;
  };

  explicit Plot(const QString& name);

  void setPlotMargins(QMargins margins);
  void showLayers(const std::vector<Layer>& layers, double ceiling);
  /// `top` is the far corner of the values' range, which begins at zero.
  void showAreas(const std::vector<Area>& areas, QPointF top);
  void redraw();

  const Theme& theme() const { return themeOf(palette()); }
  /// A grid line at `share` of the height, with its label.
  void paintGridLine(QPainter& painter, double share, const QString& label) const;
  /// The stretch that the timeline shows, or that is being dragged over.
  void paintWindow(QPainter& painter, double left, double right) const;
  /// The line of text above the series.
  QRectF captionArea() const;

  /// Makes the series anew, for another size or theme.
  virtual void rebuild() = 0;
  virtual void paintBelow(QPainter& painter) = 0;
  virtual void paintAbove(QPainter& painter) = 0;
  /// Plain text.
  virtual QString tipAt(double x) const = 0;
  virtual void clickAt(double x) = 0;
  virtual void dragOver(double left, double right) = 0;

  bool event(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  class View;

  bool isDragging() const;

  View* view_;
  QMargins margins_;
  std::optional<double> pressedAt_;
  double draggedTo_ = 0;
};

}  // namespace bufscope
