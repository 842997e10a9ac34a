#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace bufscope::agent {

enum class LineTableFormat : std::uint8_t {
  Increments,  ///< CPython 3.9.
  Ranges,      ///< 3.10.
  Locations,   ///< From 3.11 on, with columns.
};

/// The expression that an instruction belongs to. Columns are in bytes from 1, or 0 if unknown.
struct PythonPosition {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t lastLine = 0;
  std::uint32_t lastColumn = 0;
};

/// Of the instruction at that offset in bytes. One with no line of its own gets the one before.
/// The interpreter's function for this needs its lock in some versions.
PythonPosition positionIn(std::string_view table, LineTableFormat format, int firstLine,
                          std::size_t offset);

}  // namespace bufscope::agent
