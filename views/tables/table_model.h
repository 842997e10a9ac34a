#pragma once

#include <QAbstractTableModel>
#include <vector>

#include "views/tables/table_rows.h"

namespace bufscope {

struct TableColumn {
  enum Kind : std::uint8_t {
    Text,    ///< It is shortened where room is scarce.
    Main,    ///< The same, and it takes the room that is left over.
    Whole,   ///< It is never shortened.
    Amount,  ///< The same, set flush right, and the largest come first.
    Moment,  ///< The same, but the earliest come first.
  };

  QString title;
  Kind kind = Text;
};

/// Adapts TableRows to Qt's views.
class TableModel : public QAbstractTableModel {
 public:
  TableModel(std::vector<TableColumn> columns, QObject* parent);

  const std::vector<TableColumn>& columns() const { return columns_; }
  const TableRows& rows() const { return rows_; }
  /// Resets the model only if the old rows are not the first of the new, and says whether it did.
  bool setRows(TableRows rows);

  TableCell cellAt(int row, int column) const;
  /// Negative if no row has this key.
  int rowOf(std::uint64_t key) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  std::vector<TableColumn> columns_;
  TableRows rows_;
};

}  // namespace bufscope
