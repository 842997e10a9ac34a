#pragma once

#include <QTreeView>
#include <functional>
#include <optional>
#include <vector>

#include "views/tables/table_model.h"

namespace bufscope {

class EmptyState;

/// A list that sorts, copies its rows, fits its columns and says why it is empty. New rows keep the
/// selection and the scroll position.
class Table : public QTreeView {
 public:
  Table(const QString& name, std::vector<TableColumn> columns);

  /// Sorts them, unless they are sorted already.
  void setRows(TableRows rows);
  /// Forgets the rows and their widths.
  void clearRows();
  /// What stands in for the rows while there are none.
  void setEmptyText(const QString& heading, const QString& advice);
  /// The same where the filter is to blame. `things` is a plural, such as "buffers".
  void setFilteredOutText(const QString& things, const QString& filter);
  /// Selects the row with this key, now or when it comes, without choosing it.
  void mark(std::optional<std::uint64_t> key);

  TableSort sort() const { return sort_; }
  /// `resort` makes the rows again, in the new order. It is for rows too many to sort here.
  void sortElsewhere(std::function<void()> resort) { resort_ = std::move(resort); }
  /// Shows a log: no heading, close lines, a view that stays at the end, and plain copies of the
  /// last column.
  void showAsLog();

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  struct Position;

  Position position() const;
  void restore(const Position& old);
  void selectMarked();
  void choose(const QModelIndex& index, RowChoice choice);
  void cycleSort(int column);
  void setSort(TableSort sort);
  void copyRows(bool all) const;
  void measureColumns();
  void fitColumns();

  TableModel* model_;
  EmptyState* empty_;
  TableSort sort_;
  std::function<void()> resort_;
  std::optional<std::uint64_t> marked_;
  std::vector<int> wantedWidths_;  ///< They only grow, so that a live table does not jitter.
  bool adjusting_ = false;         ///< The user is not the cause of what changes.
  bool userHasResized_ = false;
  bool isLog_ = false;
};

}  // namespace bufscope
