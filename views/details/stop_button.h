#pragma once

#include <QAbstractButton>

#include "views/details/details.h"

class QTextLayout;

namespace bufscope {

/// A row of a story, a stack or a list. It is checked while its source is shown.
class StopButton : public QAbstractButton {
 public:
  StopButton();

  const Stop& stop() const { return stop_; }
  void setStop(const Stop& stop);

  QSize sizeHint() const override;
  int heightForWidth(int width) const override;

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void nextCheckState() override {}
  void paintEvent(QPaintEvent* event) override;

 private:
  /// Wraps the text, and returns where the place goes: beside its last line or else under it.
  QRectF layOutText(QTextLayout& layout, int width) const;

  Stop stop_;
  QString place_;
};

}  // namespace bufscope
