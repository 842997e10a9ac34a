#pragma once

#include <array>

#include "model/database/sqlite.h"

namespace bufscope {

/// Fills the table `commands`, many rows to a statement.
class CommandRows {
 public:
  static constexpr std::size_t kColumns = 10;
  using Row = std::array<std::int64_t, kColumns>;

  explicit CommandRows(Database& database) : database_(database) {}

  void add(const Row& row);
  void flush();

 private:
  static constexpr std::size_t kBatch = 64;

  Database& database_;
  std::array<Row, kBatch> rows_{};
  std::size_t count_ = 0;
};

}  // namespace bufscope
