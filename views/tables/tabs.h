#pragma once

#include <QList>
#include <QTabWidget>

#include "views/shared/document.h"

class QAction;

namespace bufscope {

/// The tables and charts under the timeline. A hidden tab does no queries.
class Tabs : public QTabWidget {
 public:
  explicit Tabs(Document& document);

  /// Shows how the open session differs from an earlier one, in a tab that can be closed.
  void compareWith(const QString& name, Document::Opener before);
  void showOutput();
  /// One for each tab, for the View menu.
  QList<QAction*> actions() const { return actions_; }

 private:
  void addPage(QWidget* page, const QString& title);
  void showPage(QWidget* page);
  void showCounts();

  Document& document_;
  QList<QAction*> actions_;
};

}  // namespace bufscope
