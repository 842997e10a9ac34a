#pragma once

#include <vector>

#include "model/database/sqlite.h"

namespace bufscope {

/// Fills a table of whole numbers in jobs, many rows to a statement.
class RowBatch {
 public:
  /// `table` is a literal.
  RowBatch(Database& database, const char* table) : database_(database), table_(table) {}

  /// It replaces a row with the same key. Database::kNull stands for that.
  template <typename... Values>
  void add(Values... values) {
    columns_ = sizeof...(values);
    values_.insert(values_.end(), {static_cast<std::int64_t>(values)...});
    if (values_.size() == Database::kRowsAtOnce * columns_) flush();
  }
  void flush();

 private:
  Database& database_;
  const char* table_;
  std::size_t columns_ = 0;
  std::vector<std::int64_t> values_;
};

}  // namespace bufscope
