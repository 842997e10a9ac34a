#pragma once

#include <cstdint>

// What the agent tells of requests to the kernel. The numbers are part of the file format.
namespace bufscope::wire {

enum class CacheRequester : std::uint8_t {
  DmaBufStart = 1,
  DmaBufEnd = 2,
  Kbase = 3,
  Kgsl = 4,
  /// Read by the layout of release 6.4.11, which others do not share.
  Vivante = 5,
};

enum CacheWork : std::uint8_t { kCleans = 1, kInvalidates = 2 };

}  // namespace bufscope::wire
