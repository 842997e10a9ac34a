#pragma once

#include <QString>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "model/data/finding.h"

namespace bufscope {

enum class CellTone : std::uint8_t { Plain, Muted, Link, Good, Warning, Error, Code, ErrorCode };

struct TableCell {
  QString text;
  std::int64_t rank = 0;  ///< Cells sort by this, and then by their text.
  CellTone tone = CellTone::Plain;
  std::optional<Severity> mark;
  QString tip;  ///< Plain text. Without it, the tooltip is `text`.
  /// The colour of a key to a chart: an index into Theme::series, or past it for "the rest".
  std::optional<std::size_t> swatch;
  bool isKernel = false;  ///< `swatch` is then its Overview::kernelOrder.
};

TableCell countCell(std::uint64_t count);
TableCell bytesCell(std::uint64_t bytes);
TableCell durationCell(Time duration);
TableCell momentCell(Time time);
/// "camera.c:88", sorted by file and then by the number of the line.
TableCell placeCell(const QString& place);

struct TableSort {
  int column = -1;  ///< Negative for the order in which the rows were made.
  bool descending = false;

  bool operator==(const TableSort&) const = default;
};

/// How the user came to a row.
enum class RowChoice : std::uint8_t { Pointed, Activated };

/// What a table shows. Cells are made on demand, from data that the functions keep alive and that
/// never changes, so rows may be filtered and sorted on any thread.
struct TableRows {
  struct Entry {
    std::uint64_t key = 0;  ///< The same for the same thing after a refresh.
    std::size_t item = 0;   ///< What the functions below are given.
    bool atEnd = false;     ///< It stays below the others in any order.
  };

  /// Adds the items below `count`, each with its own number as its key.
  void addNumbered(std::size_t count);
  /// Keeps the rows in which one of the first `columns` cells holds `filter`.
  void keepMatching(const QString& filter, int columns);
  void sortBy(TableSort wanted);

  std::vector<Entry> entries;
  std::function<TableCell(std::size_t item, int column)> cell;
  std::function<void(std::size_t item, RowChoice choice)> choose;  ///< Optional.
  TableSort sort;
  /// Widths are measured on a few rows, and on this one.
  std::optional<std::size_t> widestItem;
};

/// `text` as one field of tab-separated values, which no spreadsheet takes for a formula.
QString spreadsheetField(QString text);

}  // namespace bufscope
