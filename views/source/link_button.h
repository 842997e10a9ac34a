#pragma once

#include <QAbstractButton>

class QAction;

namespace bufscope {

/// A small button that looks like a link, for where a framed one would be too loud.
class LinkButton : public QAbstractButton {
 public:
  explicit LinkButton(const QString& caption);
  /// It triggers `action`, and is enabled with it.
  LinkButton(const QString& caption, QAction* action);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return sizeHint().boundedTo({90, QWIDGETSIZE_MAX}); }

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
};

/// Makes `button` trigger `action`, be enabled with it and tell its key.
void bindButton(QAbstractButton* button, QAction* action);

}  // namespace bufscope
