#pragma once

#include <cstddef>
#include <cstdint>

namespace bufscope::agent {

/// XXH3, compiled for AVX2 on x86-64. Only for a processor that has that.
std::uint64_t wideHash(const void* bytes, std::size_t size);

}  // namespace bufscope::agent
