#include "capture/agent/base/rows.h"

namespace bufscope::agent {

bool Rows::isSound() const {
  if (rowBytes == 0 || rows == 0 || slices == 0) return false;
  std::size_t slice = 0;
  std::uintptr_t end = 0;
  return !__builtin_mul_overflow(rows - 1, rowPitch, &slice) &&
         !__builtin_add_overflow(slice, rowBytes, &slice) &&
         !__builtin_mul_overflow(slices - 1, slicePitch, &end) &&
         !__builtin_add_overflow(end, slice, &end) && !__builtin_add_overflow(end, begin, &end) &&
         (rows == 1 || rowPitch >= rowBytes) && (slices == 1 || slicePitch >= slice);
}

std::size_t Rows::placeOf(std::uintptr_t address) const {
  if (address <= begin || isEmpty()) return 0;
  std::size_t rest = address - begin;
  const std::size_t slice = slices > 1 ? std::min(rest / slicePitch, slices - 1) : 0;
  rest -= slice * slicePitch;
  const std::size_t row = rows > 1 ? std::min(rest / rowPitch, rows - 1) : 0;
  rest -= row * rowPitch;
  return (slice * rows + row) * rowBytes + std::min(rest, rowBytes);
}

bool Rows::meets(const Rows& other) const {
  if (rows * slices > other.rows * other.slices) return other.meets(*this);
  bool met = false;
  forEachRun(placesOf(other.bounds()),
             [&](Range run, std::size_t /*place*/) { met = met || other.meets(run); });
  return met;
}

std::uintptr_t Rows::addressOf(std::size_t place) const {
  if (place < rowBytes) return begin + place;
  const std::size_t row = place / rowBytes;
  return begin + row / rows * slicePitch + row % rows * rowPitch + place % rowBytes;
}

}  // namespace bufscope::agent
