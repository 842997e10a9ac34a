#pragma once

#include <cstdint>

namespace bufscope::agent {

/// What a file descriptor is. Request numbers are not unique, so this comes before any decoding.
struct Descriptor {
  enum class Kind : std::uint8_t {
    Other,
    DmaBuf,
    Video,
    Mali,
    Kgsl,
    Vivante,
    DmaHeap,
    UncachedHeap,
    Udmabuf
  };

  Kind kind{};
  std::uint64_t identity = 0;  ///< A dma-buf's inode, or a device's number.
  std::uint64_t size = 0;      ///< Of a dma-buf.
};

/// May set errno.
Descriptor identify(int fd);
/// Its inode, or 0 if it is no dma-buf.
std::uint64_t dmaBufOf(int fd);

}  // namespace bufscope::agent
