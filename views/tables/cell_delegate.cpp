#include "views/tables/cell_delegate.h"

#include <QPainter>

#include <cmath>

#include "views/shared/labels.h"

namespace bufscope {
namespace {

constexpr int kCellIndent = 12;
constexpr int kCellMarkWidth = static_cast<int>(kSeverityMarkSize) + 8;

TextRole roleOfTone(CellTone tone) {
  return tone >= CellTone::Code ? TextRole::Code : TextRole::Body;
}

QColor colourOfTone(CellTone tone, const Theme& theme) {
  switch (tone) {
    case CellTone::Muted:
      return theme.muted;
    case CellTone::Link:
      return theme.accent;
    case CellTone::Good:
      return theme.kernelRead.text;
    case CellTone::Warning:
      return theme.warning.text;
    case CellTone::Error:
    case CellTone::ErrorCode:
      return theme.error.text;
    default:
      return theme.text;
  }
}

}  // namespace

CellDelegate::CellDelegate(TableModel& model, int rowHeight)
    : QStyledItemDelegate(&model), model_(model), rowHeight_(rowHeight) {}

int CellDelegate::widthOf(const TableCell& cell) {
  return QFontMetrics(fontFor(roleOfTone(cell.tone))).horizontalAdvance(cell.text) + kPadding +
         (cell.mark || cell.swatch ? kCellMarkWidth : 0);
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& /*option*/,
                             const QModelIndex& index) const {
  return {widthOf(model_.cellAt(index.row(), index.column())), rowHeight_};
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
  const Theme& theme = themeOf(option.palette);
  const TableCell cell = model_.cellAt(index.row(), index.column());
  if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, theme.selected);
  if (option.state.testFlag(QStyle::State_HasFocus))
    painter->fillRect(0, option.rect.top(), 3, option.rect.height(), theme.accent);
  QRectF area = option.rect.adjusted(kCellIndent, 0, 0, 0);
  if (cell.mark) {
    painter->setOpacity(cell.tone == CellTone::Muted ? 0.45 : 1);
    paintSeverityMark(*painter, {area.left() + kSeverityMarkSize / 2, area.center().y()},
                      *cell.mark, theme);
    painter->setOpacity(1);
    area.setLeft(area.left() + kCellMarkWidth);
  }
  if (cell.swatch) {
    painter->fillRect(QRectF(area.left(), std::round(area.center().y()) - 5, 10, 10),
                      cell.isKernel                        ? theme.kernelColour(cell.swatch)
                      : *cell.swatch < theme.series.size() ? theme.series.at(*cell.swatch)
                                                           : theme.call.fill);
    area.setLeft(area.left() + 18);
  }
  const bool isNumber = model_.columns()[index.column()].kind >= TableColumn::Amount;
  if (isNumber && index.column() + 1 == model_.columnCount()) area.adjust(0, 0, -kEndMargin, 0);
  // The end of a place is its line.
  const QString text = cell.tone == CellTone::Link
                           ? QFontMetricsF(fontFor(TextRole::Body))
                                 .elidedText(cell.text, Qt::ElideMiddle, area.width())
                           : cell.text;
  paintText(*painter, area, text, roleOfTone(cell.tone), colourOfTone(cell.tone, theme),
            isNumber ? Qt::AlignRight : Qt::AlignLeft);
}

}  // namespace bufscope
