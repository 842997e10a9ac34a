#include "views/tables/tabs.h"

#include <QAction>

#include "views/findings/findings_view.h"

namespace bufscope {

Tabs::Tabs(Document& document) : document_(document) {
  setDocumentMode(true);
  setAccessibleName("Tables and charts");
  addPage(new FindingsView(document), "Findings");
  connect(&document, &Document::overviewChanged, this, &Tabs::showCounts);
}

void Tabs::compareWith(const QString& /*name*/, Document::Opener /*before*/) {}

void Tabs::showOutput() {}

void Tabs::addPage(QWidget* page, const QString& title) {
  auto* action = new QAction(title, this);
  action->setShortcut(QKeySequence(QString("Alt+%1").arg(addTab(page, title) + 1)));
  connect(action, &QAction::triggered, this, [this, page] { showPage(page); });
  addAction(action);
  actions_ << action;
}

void Tabs::showPage(QWidget* page) {
  setCurrentWidget(page);
  page->setFocus();
}

void Tabs::showCounts() {
  const std::size_t count = document_.overview()->findings.size();
  setTabText(0, count == 0 ? "Findings" : QString("Findings %1").arg(count));
}

}  // namespace bufscope
