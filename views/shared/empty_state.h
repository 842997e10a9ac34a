#pragma once

#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace bufscope {

/// Stands where a view has nothing to show, and says what to do next.
class EmptyState : public QWidget {
 public:
  EmptyState();

  void setText(const QString& heading, const QString& advice);
  /// Puts a button or a progress bar under the text.
  void addControl(QWidget* control);

 private:
  QLabel* heading_;
  QLabel* advice_;
  QVBoxLayout* column_;
};

}  // namespace bufscope
