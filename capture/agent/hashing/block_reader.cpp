#include "capture/agent/hashing/block_reader.h"

#include <algorithm>
#include <bit>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "capture/agent/base/cache_lines.h"
#include "capture/agent/base/direct_reads.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/base/safe_copy.h"
#include "capture/agent/hashing/wide_hash.h"

namespace bufscope::agent {

std::uint64_t hashBytes(const void* bytes, std::size_t size) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") != 0) return wideHash(bytes, size);
#endif
  return XXH3_64bits(bytes, size);
}

char* BlockReader::scratch() {
  struct Scratch : std::array<char, kScratchBytes> {};
  return immortal<Scratch>().data();
}

std::optional<std::uint64_t> BlockReader::hash(Range places, std::size_t aheadTo) {
  std::uint64_t hash = 0;
  for (std::size_t place = places.begin; place < places.end; place += kScratchBytes) {
    const Range piece{place, std::min(place + kScratchBytes, places.end)};
    if (!held_.contains(piece) && !findInPlace({place, aheadTo}) &&
        !fetch({place, std::min(place + kScratchBytes, aheadTo)}) && !fetch(piece))
      return std::nullopt;
    hash = std::rotl(hash, 21) * 0x9e3779b97f4a7c15 +
           hashBytes(bytes_ + (place - held_.begin), piece.size());
  }
  return hash;
}

bool BlockReader::findInPlace(Range places) {
  if (!manner_.staysMapped || rows_.bytes() != rows_.bounds().size()) return false;
  const Range addresses = rows_.addressesOf(places);
  // One refusal is enough, or each piece would ask about all that follows it.
  if (!(manner_.staysMapped = canLoadFrom(addresses))) return false;
  if (manner_.evicts) evictCacheLines(addresses);
  held_ = places;
  bytes_ = reinterpret_cast<const char*>(addresses.begin);
  return true;
}

bool BlockReader::fetch(Range places) {
  bool copied = true;
  rows_.forEachRun(places, [&](Range run, std::size_t place) {
    if (manner_.evicts) evictCacheLines(run);
    copied = copied && copySafely(scratch() + (place - places.begin), run);
  });
  held_ = copied ? places : Range();
  bytes_ = scratch();
  return copied;
}

}  // namespace bufscope::agent
