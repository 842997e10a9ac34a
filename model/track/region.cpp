#include "model/track/region.h"

#include <algorithm>

namespace bufscope {
namespace {

/// Of `count` runs that begin `pitch` apart, the last that begins at or before `position`.
std::uint64_t lastBefore(std::uint64_t position, std::uint64_t count, std::uint64_t pitch) {
  return pitch == 0 ? 0 : std::min(position / pitch, count - 1);
}

/// Rows lie in rising order, so only the last that begins before `end` can reach past `begin`.
bool meetsRun(const Region& region, std::uint64_t begin, std::uint64_t end) {
  if (end <= region.offset) return false;
  const std::uint64_t last = end - 1 - region.offset;
  const std::uint64_t slice =
      lastBefore(last, region.slices, region.slicePitch) * region.slicePitch;
  const std::uint64_t row =
      lastBefore(last - slice, region.rows, region.rowPitch) * region.rowPitch;
  return region.offset + slice + row + region.rowBytes > begin;
}

}  // namespace

bool overlap(const Region& first, const Region& second) {
  if (first.bytes() == 0 || second.bytes() == 0) return false;
  if (first.end() <= second.offset || second.end() <= first.offset) return false;
  const bool firstIsShorter = first.rows * first.slices < second.rows * second.slices;
  const Region& walked = firstIsShorter ? first : second;
  const Region& other = firstIsShorter ? second : first;
  if (walked.isHuge()) return false;
  for (std::uint64_t slice = 0; slice < walked.slices; ++slice) {
    for (std::uint64_t row = 0; row < walked.rows; ++row) {
      const std::uint64_t begin = walked.offset + slice * walked.slicePitch + row * walked.rowPitch;
      if (meetsRun(other, begin, begin + walked.rowBytes)) return true;
    }
  }
  return false;
}

}  // namespace bufscope
