#pragma once

#include <QPushButton>

#include "model/data/finding.h"

namespace bufscope {

/// "2 errors", with the severity's mark and colour.
class CountButton : public QPushButton {
 public:
  explicit CountButton(Severity severity);

  /// It hides if that is empty.
  void setCount(const QString& count);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return sizeHint(); }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Severity severity_;
};

}  // namespace bufscope
