#pragma once

#include <QStyledItemDelegate>

#include "views/tables/table_model.h"

namespace bufscope {

/// Paints a TableCell as plain text, in the theme's colours.
class CellDelegate : public QStyledItemDelegate {
 public:
  static constexpr int kRowHeight = 24;
  static constexpr int kLogRowHeight = 18;
  static constexpr int kPadding = 16;
  static constexpr int kEndMargin = 10;  ///< After the last column.

  CellDelegate(TableModel& model, int rowHeight);

  static int widthOf(const TableCell& cell);

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override;

 private:
  const TableModel& model_;
  int rowHeight_;
};

}  // namespace bufscope
