#pragma once

#include <vector>

#include "model/data/wording.h"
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

/// The value of an enumeration that has this name, or its first.
template <typename Enum>
Enum fromName(const std::string& name, Enum last) {
  for (auto value = number(last); value > 0; --value)
    if (nameOf(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  return Enum{};
}

}  // namespace bufscope
