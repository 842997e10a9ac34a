#pragma once

#include <optional>

#include "capture/agent/base/rows.h"

namespace bufscope::agent {

/// Hashes the places of `rows`, best in order. It cannot fault. Needs the memory lock.
class BlockReader {
 public:
  struct Manner {
    bool evicts = false;  ///< Past the CPU's caches.
    /// Nothing can unmap it unseen while the lock is held, so it needs no copy by the kernel.
    bool staysMapped = false;
  };
  BlockReader(const Rows& rows, Manner manner) : rows_(rows), manner_(manner) {}

  /// Empty if they cannot be read. `aheadTo` is how far the blocks that come next will reach.
  std::optional<std::uint64_t> hash(Range places, std::size_t aheadTo);

  /// Room for kScratchBytes, which hash() overwrites.
  static char* scratch();
  static constexpr std::size_t kScratchBytes = 64 << 10;

 private:
  bool findInPlace(Range places);
  bool fetch(Range places);

  const Rows& rows_;
  Manner manner_;
  Range held_;
  const char* bytes_ = nullptr;  ///< Of `held_`.
};

std::uint64_t hashBytes(const void* bytes, std::size_t size);

}  // namespace bufscope::agent
