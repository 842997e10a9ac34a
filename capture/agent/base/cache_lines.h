#pragma once

#include "capture/agent/base/range.h"
#include "capture/agent/base/readable.h"

namespace bufscope::agent {

#if defined(__aarch64__)
inline constexpr bool kEvictsCacheLines = true;

/// Makes the next loads from there see what a device has written behind the CPU's caches.
inline void evictCacheLines(Range range) {
  if (!isReadable(reinterpret_cast<const void*>(range.begin), range.size())) return;
  std::uint64_t cacheType = 0;
  asm("mrs %0, ctr_el0" : "=r"(cacheType));
  const std::uintptr_t line = std::uintptr_t{4} << (cacheType >> 16 & 15);
  for (std::uintptr_t at = range.begin & ~(line - 1); at < range.end; at += line)
    asm volatile("dc civac, %0" ::"r"(at) : "memory");
  asm volatile("dsb sy" ::: "memory");
}
#else
// x86 needs none of this, and 32-bit ARM does not allow it.
inline constexpr bool kEvictsCacheLines = false;
inline void evictCacheLines(Range /*range*/) {}
#endif

}  // namespace bufscope::agent
