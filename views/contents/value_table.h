#pragma once

#include <QAbstractScrollArea>

#include "views/contents/viewed_pair.h"

namespace bufscope {

/// A row for each number. Qt's item views keep memory for each row, and there may be a billion.
class ValueTable : public QAbstractScrollArea {
 public:
  ValueTable();

  void setShown(const Shown& shown);
  void goTo(std::uint64_t element, std::size_t component = 0);
  // From the start again after the last.
  void goToNextDifference();
  void goToNextNonFinite();
  /// Its index, each side's value and its remark.
  QStringList cellsOf(int row) const;
  int currentRow() const { return current_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  void goToNextOf(std::initializer_list<const ByteSet*> sets);
  std::uint64_t offsetOf(int row) const;
  bool isDifferent(int row) const;
  std::array<QRectF, 4> columnsAt(int y) const;
  void paintRow(QPainter& painter, int row, int y) const;
  int visibleRows() const;
  void setCurrent(std::int64_t row);

  Shown shown_;
  int rows_ = 0;
  int current_ = 0;
};

}  // namespace bufscope
