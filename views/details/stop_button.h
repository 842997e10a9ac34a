#pragma once

#include <QAbstractButton>

#include "views/details/details.h"

namespace bufscope {

/// A row of a story or a stack. It is checked while its source is shown.
class StopButton : public QAbstractButton {
 public:
  /// `severity` colours the dot of a primary step.
  StopButton(Stop stop, std::optional<Severity> severity);

  const Stop& stop() const { return stop_; }
  QSize sizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Stop stop_;
  std::optional<Severity> severity_;
  QString place_;
};

}  // namespace bufscope
