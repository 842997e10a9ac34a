#pragma once

#include <cstdint>

namespace bufscope {

/// Bytes of a memory object: one run, or the rows of a rectangle.
struct Region {
  std::uint64_t offset = 0;
  std::uint64_t rowBytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t rowPitch = 0;
  std::uint64_t slices = 1;
  std::uint64_t slicePitch = 0;

  std::uint64_t bytes() const { return rowBytes * rows * slices; }
  /// One past its last byte.
  std::uint64_t end() const {
    return offset + (slices - 1) * slicePitch + (rows - 1) * rowPitch + rowBytes;
  }
  bool isHuge() const {
    constexpr std::uint64_t kMaxRows = 1 << 20;
    return rows > kMaxRows || (rows != 0 && slices > kMaxRows / rows);
  }
  bool operator==(const Region&) const = default;
};

/// Whether they share a byte. Two huge ones are taken to share none.
bool overlap(const Region& first, const Region& second);

}  // namespace bufscope
