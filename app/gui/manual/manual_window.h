#pragma once

#include <QWidget>

class QLineEdit;
class QListWidget;

namespace bufscope {

class ManualView;

/// The manual's pages and a search over them, in a window beside the inspector.
class ManualWindow : public QWidget {
 public:
  explicit ManualWindow(QWidget* parent);

  /// Brings the window up at a page such as "rules.md#event-leak".
  void showPage(const QString& page);

 private:
  void filterPages();
  void findNext();
  void markPage();

  QLineEdit* search_;
  QListWidget* pages_;
  ManualView* view_;
};

}  // namespace bufscope
