#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "capture/posix/files.h"

// The host's side of an experiment: marks in memory that may have been unmapped or freed.
namespace bufscope::probe {

/// Marks are spread evenly from an object's first bytes to its last.
inline constexpr std::size_t kMarkCount = 16;
inline constexpr std::size_t kMarkBytes = 4;
using Marks = std::array<std::uint8_t, kMarkCount * kMarkBytes>;
using Places = std::array<char*, kMarkCount>;

/// Different from those of any other seed in every byte. The kernels write the same.
Marks marksOf(std::uint8_t seed);

/// Copies through a pipe, so that a bad address is an error and not a fault. process_vm_readv
/// would refuse the device mappings that many drivers give out.
class HostMemory {
 public:
  HostMemory();

  std::optional<Marks> read(const Places& places) const;
  bool write(const Places& places, const Marks& marks) const;

 private:
  bool copy(void* to, const void* from) const;

  posix::Descriptor readEnd_;
  posix::Descriptor writeEnd_;
};

/// Writes back and drops the cache lines of `places`, which must be readable. Where the device
/// does not snoop the host's caches, they would hide an alias in both directions.
void evict(const Places& places);

}  // namespace bufscope::probe
