#include "views/tables/table_model.h"

#include <algorithm>

#include "model/data/wording.h"
#include "views/shared/text.h"

namespace bufscope {

TableModel::TableModel(std::vector<TableColumn> columns, QObject* parent)
    : QAbstractTableModel(parent), columns_(std::move(columns)) {}

bool TableModel::setRows(TableRows rows) {
  const int before = rowCount();
  const int after = static_cast<int>(rows.entries.size());
  const bool kept = after >= before &&
                    std::equal(rows_.entries.begin(), rows_.entries.end(), rows.entries.begin(),
                               [](const auto& a, const auto& b) { return a.key == b.key; });
  const bool sortedAnew = rows.sort != rows_.sort;
  if (!kept) {
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
  } else {
    if (after > before) beginInsertRows({}, before, after - 1);
    rows_ = std::move(rows);
    if (after > before) endInsertRows();
    if (before > 0) emit dataChanged(index(0, 0), index(before - 1, columnCount() - 1));
  }
  if (sortedAnew) emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
  return !kept;
}

TableCell TableModel::cellAt(int row, int column) const {
  return rows_.cell(rows_.entries.at(row).item, column);
}

int TableModel::rowOf(std::uint64_t key) const {
  const auto found = std::ranges::find(rows_.entries, key, &TableRows::Entry::key);
  return found == rows_.entries.end() ? -1 : static_cast<int>(found - rows_.entries.begin());
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.entries.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid() || index.row() >= rowCount()) return {};
  if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::AccessibleTextRole)
    return {};
  const TableCell cell = cellAt(index.row(), index.column());
  if (role == Qt::ToolTipRole) return plainTooltip(cell.tip.isEmpty() ? cell.text : cell.tip);
  if (role == Qt::AccessibleTextRole && cell.mark)
    return QString(toQt(nameOf(*cell.mark)) + ": " + cell.text);
  return cell.text;
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  const TableColumn& column = columns_[section];
  if (role == Qt::TextAlignmentRole) {
    const Qt::Alignment side = column.kind >= TableColumn::Amount ? Qt::AlignRight : Qt::AlignLeft;
    return static_cast<int>(side | Qt::AlignVCenter);
  }
  if (role != Qt::DisplayRole) return {};
  if (section != rows_.sort.column) return column.title;
  return QString(column.title + (rows_.sort.descending ? " ↓" : " ↑"));
}

}  // namespace bufscope
