#pragma once

#include <vector>

#include "model/database/sqlite.h"

namespace bufscope {

/// An item for each row, filled by read(rows, item).
template <typename T, typename Read>
std::vector<T> collect(Rows rows, Read read) {
  std::vector<T> items;
  while (rows.next()) read(rows, items.emplace_back());
  return items;
}

template <typename T>
std::vector<T> column(Rows rows) {
  return collect<T>(std::move(rows), [](Rows& row, T& value) { row.into(value); });
}

}  // namespace bufscope
