#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <string>

#include "capture/wire/snapshots.h"

namespace bufscope::wire {

/// Its kHashBytes bytes.
inline std::string hashOfChunk(std::string_view chunk) {
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(chunk.data(), chunk.size()));
  return {reinterpret_cast<const char*>(hash.digest), kHashBytes};
}

/// Those of all its chunks, one after another.
inline std::string hashesOf(std::string_view contents) {
  std::string hashes;
  for (std::size_t offset = 0; offset < contents.size(); offset += kChunkBytes)
    hashes += hashOfChunk(contents.substr(offset, kChunkBytes));
  return hashes;
}

}  // namespace bufscope::wire
