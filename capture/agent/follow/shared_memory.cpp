#include "capture/agent/follow/shared_memory.h"

#include "capture/agent/follow/storage.h"
#include "capture/agent/locks.h"

namespace bufscope::agent {
namespace {

struct Allocations : std::map<std::uintptr_t, std::uintptr_t> {};  ///< Ends by starts.

constinit bool allIsShared = false;

}  // namespace

void addSharedMemory(Range range) {
  if (range.begin == 0) return;
  auto& allocations = immortal<Allocations>();
  // What it overlaps was freed in a way that the agent does not see.
  auto first = allocations.lower_bound(range.begin);
  if (first != allocations.begin() && std::prev(first)->second > range.begin) --first;
  allocations.erase(first, allocations.lower_bound(range.end));
  allocations[range.begin] = range.end;
}

void removeSharedMemory(std::uintptr_t start) { immortal<Allocations>().erase(start); }

void shareWithKernels(std::uintptr_t pointer) {
  const Range byte{pointer, pointer + 1};
  if (pointer == 0 || isSharedAllocation(byte)) return;
  allIsShared = true;
  for (const StoragePtr& storage : storagesAt(byte)) storage->watchable = false;
}

void shareAllWithKernels() { allIsShared = true; }

Range sharedAllocationAt(std::uintptr_t address) {
  const auto& allocations = immortal<Allocations>();
  const auto next = allocations.upper_bound(address);
  if (next == allocations.begin() || std::prev(next)->second <= address) return {};
  return {std::prev(next)->first, std::prev(next)->second};
}

bool isSharedAllocation(Range range) {
  const auto& allocations = immortal<Allocations>();
  const auto next = allocations.lower_bound(range.end);
  return next != allocations.begin() && std::prev(next)->second > range.begin;
}

bool isSharedWithKernels(Range range) { return allIsShared || isSharedAllocation(range); }

}  // namespace bufscope::agent
