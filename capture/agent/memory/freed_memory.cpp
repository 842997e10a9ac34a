#include "capture/agent/memory/freed_memory.h"

#include <atomic>

#include "capture/agent/base/linkage.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/mapped_regions.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/record/channel.h"

/// Null unless libbufscope-heap.so is preloaded.
#pragma weak bufscope_heap_block

namespace bufscope::agent {
namespace {

// Counts the expected addresses by a hash of their kilobyte, so that nearly every free passes
// with a load or two and no lock.
constexpr unsigned kGranuleBits = 10;
constinit std::array<std::atomic<std::uint16_t>, 1 << 16> expected{};
constinit std::atomic<std::size_t> expectedCount = 0;

std::atomic<std::uint16_t>& counterOf(std::uintptr_t granule) {
  return expected[granule % expected.size()];
}

bool mayHoldExpected(Range block) {
  constexpr std::size_t kMostLooks = 128;
  const std::uintptr_t last = (block.end - 1) >> kGranuleBits;
  std::uintptr_t granule = block.begin >> kGranuleBits;
  if (last - granule > kMostLooks) return true;
  for (; granule <= last; ++granule)
    if (counterOf(granule).load(std::memory_order_relaxed) != 0) return true;
  return false;
}

/// The agent's own code frees nothing of the program's, and may hold any of its locks.
bool isAgentAtWork() {
  const ThreadState& thread = threadState();
  return thread.holdsMemoryLock || (thread.activeFrame != 0 && !thread.forwarding);
}

}  // namespace

bool areFreesSeen() { return bufscope_heap_block != nullptr; }

void expectFree(std::uintptr_t address) {
  static constinit bool said = false;
  if (!areFreesSeen() && !std::exchange(said, true))
    checkers().tell<&Checker::onBlindSpot>(wire::Limit::FreesUnseen);
  ++counterOf(address >> kGranuleBits);
  ++expectedCount;
}

void stopExpectingFree(std::uintptr_t address) {
  --counterOf(address >> kGranuleBits);
  --expectedCount;
}

void noteFreed(Storage& storage, wire::HowFreed how, std::uint32_t stack) {
  if (std::exchange(storage.freed, true)) return;
  checkers().tell<&Checker::onStorageGone>(storage);
  // A driver may keep unmapped SVM from the host, or free it with its context.
  if (storage.isSvm) return;
  tell({.kind = wire::FactKind::Freed,
        .memory = toWord(storage.handle),
        .other = toWord(how),
        .until = wire::now(),
        .stack = stack});
}

void noteFreed(Command& transfer, wire::HowFreed how, std::uint32_t stack) {
  if (transfer.hostSideIsLoose) return;
  loosenHostSide(transfer);
  checkers().tell<&Checker::onHostSideFreed>(transfer);
  tell({.kind = wire::FactKind::Freed,
        .command = transfer.id,
        .other = toWord(how),
        .until = wire::now(),
        .stack = stack});
}

}  // namespace bufscope::agent

using namespace bufscope;
using namespace bufscope::agent;

// ASan frees memory before it has its shadow.
__attribute__((no_sanitize_address)) bool bufscope_watches_memory() {
  return expectedCount.load(std::memory_order_relaxed) != 0;
}

bool bufscope_memory_may_go(const void* start, std::size_t size, bool wholeBlock) {
  const Range range = Range::of(start, size);
  if (range.isEmpty() || (wholeBlock && !mayHoldExpected(range)) || isAgentAtWork()) return false;
  // A forked child frees its own copy, and is no OpenCL process for that.
  if (!isConnected()) return false;
  const SyscallScope syscalls;
  const MemoryLock lock;
  if (storagesAt(range).empty() && transfersAt(range).empty()) return false;
  dropGuardsOn(range);
  return true;
}

void bufscope_memory_goes(const void* start, std::size_t size, int how, const void* returnAddress,
                          const void* stackPointer) {
  const SyscallScope syscalls;
  ThreadState& thread = threadState();
  const Caller caller{reinterpret_cast<std::uintptr_t>(returnAddress),
                      reinterpret_cast<std::uintptr_t>(stackPointer)};
  const ActiveCall active(thread, wire::Api::Opaque, caller);
  prepareThread(thread);
  const std::uint32_t stack = captureStack(thread, caller).id;

  const Range range = Range::of(start, size);
  const MemoryLock lock;
  checkers().tell<&Checker::onHostMemoryFreed>(range);
  for (Command* transfer : transfersAt(range))
    noteFreed(*transfer, static_cast<wire::HowFreed>(how), stack);
  for (const StoragePtr& storage : storagesAt(range)) {
    forgetRetiredAt(*storage, range);
    for (const MappedRegionPtr& mappedRegion : storage->mappedRegions)
      mappedRegion->isFreed |= mappedRegion->bounds().meets(range);
    if (storage->borrowed.meets(range))
      noteFreed(*storage, static_cast<wire::HowFreed>(how), stack);
  }
}
