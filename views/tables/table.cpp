#include "views/tables/table.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QHeaderView>
#include <QMenu>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "views/shared/empty_state.h"
#include "views/shared/theme.h"
#include "views/tables/cell_delegate.h"

namespace bufscope {

/// Where the user is, by the keys of rows.
struct Table::Position {
  std::unordered_set<std::uint64_t> selected;
  std::optional<std::uint64_t> current;
  std::optional<std::uint64_t> top;  ///< Empty at the very top.
};

Table::Table(const QString& name, std::vector<TableColumn> columns)
    : model_(new TableModel(std::move(columns), this)),
      empty_(new EmptyState),
      wantedWidths_(model_->columns().size()) {
  setAccessibleName(name);
  setModel(model_);
  setItemDelegate(new CellDelegate(*model_, CellDelegate::kRowHeight));
  setFrameShape(QFrame::NoFrame);
  setRootIsDecorated(false);
  setItemsExpandable(false);
  setUniformRowHeights(true);
  setSelectionMode(ExtendedSelection);
  setVerticalScrollMode(ScrollPerItem);
  header()->setStretchLastSection(false);
  header()->setMinimumSectionSize(CellDelegate::kPadding);
  header()->setSectionsMovable(false);
  header()->setSectionsClickable(true);
  empty_->setParent(this);
  empty_->setBackgroundRole(QPalette::Base);
  empty_->setAutoFillBackground(true);

  connect(header(), &QHeaderView::sectionClicked, this, &Table::cycleSort);
  connect(header(), &QHeaderView::sectionResized, this, [this] {
    if (!adjusting_ && header()->underMouse()) userHasResized_ = true;
  });
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    if (adjusting_) return;
    marked_.reset();
    const QItemSelection chosen = selectionModel()->selection();
    if (chosen.size() == 1 && chosen.first().height() == 1)
      choose(chosen.first().topLeft(), RowChoice::Pointed);
  });
  // A click on the selected row brings the other views back to it.
  connect(this, &QTreeView::pressed, this, [this](const QModelIndex& index) {
    if (QApplication::keyboardModifiers() == Qt::NoModifier &&
        QApplication::mouseButtons() != Qt::RightButton)
      choose(index, RowChoice::Pointed);
  });
  connect(this, &QTreeView::activated, this,
          [this](const QModelIndex& index) { choose(index, RowChoice::Activated); });
}

void Table::showAsLog() {
  isLog_ = true;
  setHeaderHidden(true);
  setItemDelegate(new CellDelegate(*model_, CellDelegate::kLogRowHeight));
}

void Table::setRows(TableRows rows) {
  const QScopedValueRollback guard(adjusting_, true);
  const bool staysAtEnd = isLog_ && verticalScrollBar()->value() == verticalScrollBar()->maximum();
  const bool sortedAnew = model_->rows().sort != sort_;
  Position old = position();
  if (sortedAnew) old.top.reset();
  rows.sortBy(sort_);
  const bool wasReset = model_->setRows(std::move(rows));
  empty_->setVisible(model_->rowCount() == 0);
  measureColumns();
  fitColumns();
  executeDelayedItemsLayout();
  if (wasReset) restore(old);
  if (!selectionModel()->hasSelection()) selectMarked();
  if (staysAtEnd) scrollToBottom();
}

void Table::clearRows() {
  marked_.reset();
  std::ranges::fill(wantedWidths_, 0);
  setEmptyText({}, {});
  setRows({});
}

void Table::setEmptyText(const QString& heading, const QString& advice) {
  empty_->setText(heading, advice);
}

void Table::setFilteredOutText(const QString& things, const QString& filter) {
  setEmptyText(QString("No %1 match “%2”").arg(things, filter),
               "Change the filter, or clear it to see them all.");
}

Table::Position Table::position() const {
  const std::vector<TableRows::Entry>& entries = model_->rows().entries;
  Position now;
  for (const QItemSelectionRange& range : selectionModel()->selection())
    for (int row = range.top(); row <= range.bottom(); ++row) now.selected.insert(entries[row].key);
  if (currentIndex().isValid()) now.current = entries[currentIndex().row()].key;
  if (const int top = verticalScrollBar()->value(); top > 0 && top < model_->rowCount())
    now.top = entries[top].key;
  return now;
}

void Table::restore(const Position& old) {
  const std::vector<TableRows::Entry>& entries = model_->rows().entries;
  const int count = old.selected.empty() ? 0 : model_->rowCount();
  QItemSelection selection;
  for (int row = 0; row < count; ++row) {
    const int first = row;
    while (row < count && old.selected.contains(entries[row].key)) ++row;
    if (row > first)
      selection.select(model_->index(first, 0), model_->index(row - 1, model_->columnCount() - 1));
  }
  const int left = horizontalScrollBar()->value();
  if (old.current)
    selectionModel()->setCurrentIndex(model_->index(model_->rowOf(*old.current), 0),
                                      QItemSelectionModel::NoUpdate);
  selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
  horizontalScrollBar()->setValue(left);
  verticalScrollBar()->setValue(old.top ? model_->rowOf(*old.top) : 0);
}

void Table::mark(std::optional<std::uint64_t> key) {
  const QScopedValueRollback guard(adjusting_, true);
  marked_ = key;
  selectMarked();
}

void Table::selectMarked() {
  const QModelIndex index = model_->index(marked_ ? model_->rowOf(*marked_) : -1, 0);
  if (!index.isValid()) return clearSelection();
  if (selectionModel()->isSelected(index)) return;
  selectionModel()->setCurrentIndex(
      index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  scrollTo(index);
}

void Table::choose(const QModelIndex& index, RowChoice choice) {
  // A copy, since what is chosen may replace the rows.
  const auto chooser = model_->rows().choose;
  if (chooser && index.isValid() && index.row() < model_->rowCount())
    chooser(model_->rows().entries[index.row()].item, choice);
}

void Table::cycleSort(int column) {
  const bool first = model_->columns()[column].kind == TableColumn::Amount;
  if (column != sort_.column)
    setSort({column, first});
  else
    setSort(sort_.descending == first ? TableSort{column, !first} : TableSort{});
}

void Table::setSort(TableSort sort) {
  sort_ = sort;
  resort_ ? resort_() : setRows(model_->rows());
}

void Table::copyRows(bool all) const {
  std::vector<bool> copied(model_->rowCount(), all);
  for (const QItemSelectionRange& range : selectionModel()->selection())
    std::fill_n(copied.begin() + range.top(), range.height(), true);
  QString text;
  const auto addLine = [&](const auto& field) {
    for (int column = 0; column < model_->columnCount(); ++column)
      text += spreadsheetField(field(column)) + (column + 1 < model_->columnCount() ? '\t' : '\n');
  };
  if (all && !isLog_) addLine([this](int column) { return model_->columns()[column].title; });
  for (int row = 0; row < model_->rowCount(); ++row) {
    if (!copied[row]) continue;
    if (isLog_) {
      text += model_->cellAt(row, model_->columnCount() - 1).text + '\n';
    } else {
      addLine([this, row](int column) {
        return model_->index(row, column).data(Qt::AccessibleTextRole).toString();
      });
    }
  }
  if (!text.isEmpty()) QApplication::clipboard()->setText(text);
}

void Table::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Copy)) return copyRows(false);
  // Searching by letter would make a cell of every row, and letters are the window's shortcuts.
  const bool isLetter = !event->text().isEmpty() && event->text().front().isPrint() &&
                        event->key() != Qt::Key_Space && !event->matches(QKeySequence::SelectAll);
  isLetter ? event->ignore() : QTreeView::keyPressEvent(event);
}

void Table::contextMenuEvent(QContextMenuEvent* event) {
  if (model_->rowCount() == 0) return;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction("&Copy\tCtrl+C", this, [this] { copyRows(false); })
      ->setEnabled(selectionModel()->hasSelection());
  menu->addAction("Copy &All", this, [this] { copyRows(true); });
  if (!isLog_) {
    menu->addSeparator();
    for (int column = 0; column < model_->columnCount(); ++column) {
      QAction* action = menu->addAction("Sort by " + model_->columns()[column].title, this,
                                        [this, column] { cycleSort(column); });
      action->setCheckable(true);
      action->setChecked(column == sort_.column);
    }
  }
  menu->popup(event->globalPos());
}

bool Table::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::Resize) return QTreeView::viewportEvent(event);
  const bool staysAtEnd = isLog_ && verticalScrollBar()->value() == verticalScrollBar()->maximum();
  const bool handled = QTreeView::viewportEvent(event);
  empty_->setGeometry(rect());
  empty_->raise();
  fitColumns();
  if (staysAtEnd) verticalScrollBar()->setValue(verticalScrollBar()->maximum());
  return handled;
}

void Table::measureColumns() {
  constexpr int kSampled = 40;
  const TableRows& rows = model_->rows();
  const int count = model_->rowCount();
  const QFontMetrics heading(fontFor(TextRole::SmallStrong));
  for (int column = 0; column < model_->columnCount(); ++column) {
    int& wanted = wantedWidths_[column];
    const auto include = [&](std::size_t item) {
      wanted = std::max(wanted, CellDelegate::widthOf(rows.cell(item, column)));
    };
    wanted = std::max(wanted, heading.horizontalAdvance(model_->columns()[column].title + " ↓") +
                                  CellDelegate::kPadding);
    for (int row = 0; row < count; row += row < kSampled ? 1 : 1 + count / kSampled)
      include(rows.entries[row].item);
    if (count > 0) include(rows.widestItem.value_or(rows.entries.back().item));
  }
}

void Table::fitColumns() {
  if (userHasResized_) return;
  const QScopedValueRollback guard(adjusting_, true);
  constexpr int kNarrowest = 80;
  constexpr int kEndMargin = CellDelegate::kEndMargin;
  const std::vector<TableColumn>& columns = model_->columns();
  const int room = viewport()->width() - kEndMargin;
  std::vector<int> widths = wantedWidths_;
  const auto total = [&widths] { return std::accumulate(widths.begin(), widths.end(), 0); };
  // The widest texts give way first, and the main one last.
  for (int cap = room; total() > room && cap >= kNarrowest; cap -= 4) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      if (columns[i].kind <= TableColumn::Main)
        widths[i] = std::min(widths[i], columns[i].kind == TableColumn::Main ? cap * 3 / 2 : cap);
  }
  const auto main = std::ranges::find(columns, TableColumn::Main, &TableColumn::kind);
  widths[main == columns.end() ? columns.size() - 1 : main - columns.begin()] +=
      std::max(room - total(), 0);
  widths.back() += kEndMargin;
  for (int column = 0; column < model_->columnCount(); ++column)
    header()->resizeSection(column, widths[column]);
}

}  // namespace bufscope
