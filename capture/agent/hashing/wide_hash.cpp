#include "capture/agent/hashing/wide_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bufscope::agent {

std::uint64_t wideHash(const void* bytes, std::size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace bufscope::agent
