#pragma once

#include <optional>

#include "capture/agent/base/range.h"

namespace bufscope::agent {

/// One run of bytes, or the rows of a rectangle, whose gaps are someone else's. A place counts its
/// own bytes only, as if the rows had no gaps.
struct Rows {
  static Rows of(Range range) { return {range.begin, range.size()}; }

  std::size_t bytes() const { return rowBytes * rows * slices; }
  bool isEmpty() const { return bytes() == 0; }
  Range bounds() const {
    if (isEmpty()) return {};
    return {begin, begin + (slices - 1) * slicePitch + (rows - 1) * rowPitch + rowBytes};
  }
  /// False for a rectangle that runs off the address space or into itself. Drivers refuse those.
  bool isSound() const;
  Rows movedTo(std::uintptr_t start) const {
    Rows moved = *this;
    moved.begin = start;
    return moved;
  }

  /// How many of its bytes lie below `address`.
  std::size_t placeOf(std::uintptr_t address) const;
  std::uintptr_t addressOf(std::size_t place) const;
  Range placesOf(Range addresses) const {
    return {placeOf(addresses.begin), placeOf(addresses.end)};
  }
  Range addressesOf(Range places) const {
    return places.isEmpty() ? Range()
                            : Range{addressOf(places.begin), addressOf(places.end - 1) + 1};
  }
  bool meets(Range addresses) const { return !placesOf(addresses).isEmpty(); }

  bool meets(const Rows& other) const;

  /// Calls `visit(addresses, place)` for each unbroken run of those places.
  template <typename Visit>
  void forEachRun(Range places, Visit visit) const {
    for (std::size_t place = places.begin; place < places.end;) {
      const std::size_t size = std::min(rowBytes - place % rowBytes, places.end - place);
      const std::uintptr_t address = addressOf(place);
      visit(Range{address, address + size}, place);
      place += size;
    }
  }

  std::uintptr_t begin = 0;
  std::size_t rowBytes = 0;
  std::size_t rows = 1;
  std::size_t rowPitch = 0;
  std::size_t slices = 1;
  std::size_t slicePitch = 0;
};

}  // namespace bufscope::agent
