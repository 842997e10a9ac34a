#include "capture/agent/checks/bounds/host_extents.h"

#include <sys/mman.h>
#include <unistd.h>

#include "capture/agent/base/linkage.h"
#include "capture/agent/base/safe_copy.h"
#include "capture/agent/checks/bounds/static_objects.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/memory/storage.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/stacks.h"

/// Null unless libbufscope-heap.so is preloaded.
#pragma weak bufscope_heap_block

namespace bufscope::agent {
namespace {

using Kind = wire::HostMemoryKind;

/// A library that binds to libc's own free leaves old entries, so glibc's header must agree.
Range confirmedBlock(Range block) {
  constexpr std::size_t kMappedBit = 2;
  constexpr std::size_t kMostSlack = 64;
  constexpr std::size_t kLargestPage = 64 << 10;
  std::size_t header = 0;
  if (!copySafely(&header, {block.begin - sizeof header, block.begin})) return {};
  const std::size_t chunk = header & ~std::size_t{7};
  const bool isMapped = (header & kMappedBit) != 0;
  if (chunk < block.size()) return {};
  if (chunk - block.size() <= kMostSlack + (isMapped ? kLargestPage : 0)) return block;
  return isMapped ? Range{block.begin, block.begin + chunk} : Range();
}

Range heapBlockEndingIn(Range wanted) {
  static constinit std::atomic<bool> said = false;
  Range block = wanted;
  if (bufscope_heap_block == nullptr || !bufscope_heap_block(&block.begin, &block.end)) {
    if (!said.exchange(true)) noteUnjudged(wire::Limit::HeapUnknown);
    return {};
  }
  return block;
}

/// From `begin` up to the first page that is not mapped, if that lies in `within`.
Range mappedUpTo(std::uintptr_t begin, Range within) {
  static const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  // It does nothing, but fails at a hole. Unlike a load, it passes a guard.
  const auto isMapped = [](std::uintptr_t first, std::uintptr_t end) {
    first = first / page * page;
    return msync(reinterpret_cast<void*>(first), end - first, MS_ASYNC) == 0 || errno != ENOMEM;
  };
  // What is not there at all may be a device's memory.
  if (isMapped(within.begin, within.end) || !isMapped(begin, begin + 1)) return {};
  std::uintptr_t good = begin / page + 1;
  for (std::uintptr_t bad = (within.end - 1) / page + 1; bad - good > 1;) {
    const std::uintptr_t middle = good + (bad - good) / 2;
    (isMapped(begin, middle * page) ? good : bad) = middle;
  }
  return {begin, good * page};
}

Range stackFrameAround(std::uintptr_t address, std::uint32_t stack) {
  // On 32-bit ARM a struct that is passed by value may begin this far inside the callee's frame.
  constexpr std::uintptr_t kSpilled = 16;
  const ThreadState& thread = threadState();
  const std::uintptr_t end = frameEndAround(thread, stack, address + kSpilled);
  return address >= thread.activeFrame && end != 0 ? Range{address, end} : Range();
}

std::optional<HostExtent> ifShort(Kind kind, Range extent, Range wanted) {
  if (extent.isEmpty() || extent.end >= wanted.end) return std::nullopt;
  return HostExtent{kind, extent};
}

}  // namespace

std::optional<HostExtent> shortOpenClMemory(Range wanted) {
  if (const Range shared = sharedAllocationAt(wanted.begin); shared.size() > 1)
    return ifShort(Kind::Shared, shared, wanted);
  const Range first{wanted.begin, wanted.begin + 1};
  Range widest;
  for (const StoragePtr& storage : storagesAt(first)) {
    if (storage->array || !storage->isWatched()) continue;
    for (const MappedRegionPtr& mappedRegion : storage->mappedRegions)
      if (mappedRegion->bounds().meets(first)) widest = widest.joined(mappedRegion->extent());
  }
  return ifShort(Kind::MappedRegion, widest, wanted);
}

std::optional<HostExtent> shortHostMemory(const Rows& wanted, std::uint32_t stack) {
  const Range bounds = wanted.bounds();
  const bool isLocal = threadState().stackHolds(bounds.begin);
  if (const Range block = isLocal ? Range() : heapBlockEndingIn(bounds); !block.isEmpty())
    return block.end < bounds.end ? ifShort(Kind::Heap, confirmedBlock(block), bounds)
                                  : std::nullopt;

  // The rest takes microseconds, and what has fitted once will again.
  static constinit thread_local std::array<std::uint64_t, 64> fitting{};
  const std::uint64_t key =
      (bounds.begin * std::uint64_t{31} + bounds.end + (isLocal ? stack : 0)) * 0x9e3779b97f4a7c15;
  std::uint64_t& slot = fitting[key >> 58];
  if (slot == key) return std::nullopt;
  auto found = isLocal ? ifShort(Kind::Stack, stackFrameAround(bounds.begin, stack), bounds)
                       : ifShort(Kind::Static, staticObjectAt(bounds.begin), bounds);
  if (!found && !isLocal)
    found = ifShort(Kind::Pages,
                    mappedUpTo(bounds.begin, {bounds.end - wanted.rowBytes, bounds.end}), bounds);
  if (!found) slot = key;
  return found;
}

}  // namespace bufscope::agent
