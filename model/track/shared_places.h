#pragma once

#include <map>
#include <vector>

#include "model/track/objects.h"

namespace bufscope {

/// Memory as the kernel is told of it: by address, by dma-buf, or both.
struct SharedPlace {
  static SharedPlace of(const wire::Record& record);

  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t dmaBuf = 0;
  std::uint64_t offset = 0;
};

/// Finds the memory objects of one process that lie at a place.
class SharedPlaces {
 public:
  /// A program that leaks imports of one dma-buf must not make each request slower than the last.
  static constexpr std::size_t kMostMatches = 64;

  struct Match {
    MemoryPtr memory;
    Region region;
  };

  /// An array or an import, which lies there for as long as it lives.
  void add(const MemoryPtr& memory, const SharedPlace& place);
  void addMappedRegion(const Mapping& mapping);
  /// A driver may go on working on the mapped region until its unmap is complete.
  void closeMappedRegion(const CommandPtr& unmap);

  /// Each object once.
  std::vector<Match> at(const SharedPlace& place) const;

 private:
  struct Entry {
    /// Null if it is there no longer.
    MemoryPtr current() const;

    WeakLocalPtr<Memory> memory;
    std::uint64_t start = 0;  ///< An address, or an offset in a dma-buf.
    std::uint64_t size = 0;
    std::uint64_t origin = 0;  ///< The object's byte at `start`.
    bool isMappedRegion = false;
    std::uint32_t openMaps = 0;
    WeakLocalPtr<Command> unmap;
  };

  void addAtAddress(Entry entry);
  void sweep();

  /// None overlap: the newer takes the place of the older.
  std::map<std::uint64_t, Entry> byAddress_;
  std::multimap<std::uint64_t, Entry> byDmaBuf_;
  std::size_t sweepAt_ = 0;
};

}  // namespace bufscope
