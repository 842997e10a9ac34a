#include "app/gui/manual/manual_window.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QScreen>
#include <QShortcut>

#include "app/gui/manual/manual_pages.h"
#include "app/gui/manual/manual_view.h"

namespace bufscope {

ManualWindow::ManualWindow(QWidget* parent)
    : QWidget(parent, Qt::Window),
      search_(new QLineEdit),
      pages_(new QListWidget),
      view_(new ManualView) {
  setWindowTitle("bufscope manual");
  search_->setAccessibleName("Search the manual");
  search_->setPlaceholderText("Search; Enter finds the next");
  search_->setClearButtonEnabled(true);
  pages_->setObjectName("manualPages");
  pages_->setAccessibleName("Pages");
  pages_->ensurePolished();
  for (const ManualPage& page : manualPages()) pages_->addItem(page.title);
  auto* back = new QPushButton("‹ Back");
  back->setAccessibleName("Back");
  back->setShortcut(QKeySequence::Back);
  back->setEnabled(false);

  auto* side = new QWidget;
  side->setFixedWidth(240);
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(10, 10, 10, 10);
  column->addWidget(search_);
  column->addWidget(pages_);
  column->addWidget(back);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(side);
  row->addWidget(view_, 1);
  resize(QSize(1100, 820).boundedTo(screen()->availableSize() * 0.9));

  connect(pages_, &QListWidget::currentRowChanged, this, [this](int index) {
    if (index < 0) return;
    view_->showPage(manualPages().at(index).file);
    view_->find(search_->text().trimmed());
  });
  connect(view_, &QTextBrowser::sourceChanged, this, &ManualWindow::markPage);
  connect(view_, &QTextBrowser::backwardAvailable, back, &QPushButton::setEnabled);
  connect(back, &QPushButton::clicked, view_, &QTextBrowser::backward);
  connect(search_, &QLineEdit::textChanged, this, &ManualWindow::filterPages);
  connect(search_, &QLineEdit::returnPressed, this, &ManualWindow::findNext);
  connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, this,
          [this] { search_->setFocus(Qt::ShortcutFocusReason); });
  for (const char* key : {"Esc", "Ctrl+W"})
    connect(new QShortcut(QKeySequence(key), this), &QShortcut::activated, this, &QWidget::close);
}

void ManualWindow::showPage(const QString& page) {
  search_->clear();
  // First, since an anchor's place depends on the width.
  show();
  raise();
  activateWindow();
  view_->showPage(page);
  view_->setFocus();
}

void ManualWindow::markPage() {
  const QSignalBlocker quiet(pages_);
  for (int index = 0; index < pages_->count(); ++index)
    if (manualPages().at(index).file == view_->page()) pages_->setCurrentRow(index);
}

void ManualWindow::filterPages() {
  const QString words = search_->text().trimmed();
  for (int index = 0; index < pages_->count(); ++index)
    pages_->setRowHidden(
        index, !manualPages().at(index).markdown.simplified().contains(words, Qt::CaseInsensitive));
}

void ManualWindow::findNext() {
  const QString words = search_->text().trimmed();
  if (words.isEmpty() || view_->find(words)) return;
  view_->moveCursor(QTextCursor::Start);
  for (int step = 1; step < pages_->count(); ++step) {
    const int index = (pages_->currentRow() + step) % pages_->count();
    if (!pages_->isRowHidden(index)) return pages_->setCurrentRow(index);
  }
  view_->find(words);
}

}  // namespace bufscope
