#pragma once

#include <QWidget>

#include "views/contents/viewed_pair.h"

namespace bufscope {

/// How the values of both sides are spread, with their figures.
class HistogramView : public QWidget {
 public:
  HistogramView();

  void setShown(const Shown& shown);
  void setLogarithmic(bool isLogarithmic);

 protected:
  void paintEvent(QPaintEvent* event) override;
  bool event(QEvent* event) override;

 private:
  QRectF plotArea() const;
  void paintBars(QPainter& painter) const;
  void paintFigures(QPainter& painter) const;

  Shown shown_;
  bool isLogarithmic_ = true;
};

}  // namespace bufscope
