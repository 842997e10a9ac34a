#include "model/store/command_rows.h"

namespace bufscope {
namespace {

// "OR REPLACE" never fails half way, so SQLite keeps no journal for the statement.
std::string insertionOf(std::size_t rows) {
  std::string sql = "INSERT OR REPLACE INTO commands VALUES";
  for (std::size_t row = 0; row < rows; ++row) sql += "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?),";
  sql.pop_back();
  return sql;
}

}  // namespace

void CommandRows::add(const Row& row) {
  static const std::string kInsertAll = insertionOf(kBatch);
  rows_[count_++] = row;
  if (count_ < kBatch) return;
  count_ = 0;
  database_.run(kInsertAll.c_str(), rows_);
}

void CommandRows::flush() {
  static const std::string kInsertOne = insertionOf(1);
  for (std::size_t row = 0; row < count_; ++row) database_.run(kInsertOne.c_str(), rows_[row]);
  count_ = 0;
}

}  // namespace bufscope
