#pragma once

#include <QList>
#include <QTabWidget>
#include <functional>
#include <vector>

#include "views/shared/document.h"

class QAction;

namespace bufscope {

class ContentsPage;
class TabPage;

/// The tables and charts under the timeline. A hidden tab does no queries.
class Tabs : public QTabWidget {
 public:
  explicit Tabs(Document& document);

  /// Shows how the open session differs from an earlier one, in a tab that can be closed.
  void compareWith(const QString& name, Document::Opener before);
  void showOutput();
  /// Whether the tab in front shows pictures.
  bool wantsRoom() const;
  /// One for each tab, for the View menu.
  QList<QAction*> actions() const { return actions_; }

 protected:
  /// Leaves out the line that Qt draws under the corner.
  void paintEvent(QPaintEvent* /*event*/) override {}

 private:
  struct Entry {
    std::function<TabPage*()> make;
    TabPage* page = nullptr;  ///< Made when its tab is first chosen.
  };

  void addPage(const QString& title, std::function<TabPage*()> make);
  void addTabAction(const QString& title);
  void bringUp(int index);
  void focusPage(int index);
  /// Null until it is first shown.
  ContentsPage* contentsPage() const;
  void closeComparison();
  void showCounts();

  Document& document_;
  QWidget* corner_;
  std::vector<Entry> entries_;
  QList<QAction*> actions_;
};

}  // namespace bufscope
