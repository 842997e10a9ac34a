#include "capture/agent/memory/shared_memory.h"

#include "capture/agent/base/locks.h"
#include "capture/agent/memory/transfers.h"
#include "capture/wire/allocations.h"

namespace bufscope::agent {
namespace {

struct Allocations : std::map<std::uintptr_t, std::uintptr_t> {};  ///< Ends by starts.

constinit bool allIsShared = false;
constinit std::size_t commandsReachingAll = 0;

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
  for (const StoragePtr& storage : storagesAt(byte))
    storage->stopWatching(wire::Limit::ReachedByPointer);
}

void shareAllWithKernels() { allIsShared = true; }

void beginReachingAll(Command& command) {
  command.reachesAllHostMemory = true;
  ++commandsReachingAll;
  for (Command* transfer : transfersAt({0, UINTPTR_MAX})) loosenHostSide(*transfer, true);
}

void endReachingAll(Command& command) {
  if (std::exchange(command.reachesAllHostMemory, false)) --commandsReachingAll;
}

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

bool isSharedWithKernels(Range range) {
  return allIsShared || commandsReachingAll > 0 || isSharedAllocation(range);
}

cl_mem handleForSvm(std::uintptr_t start) {
  return reinterpret_cast<cl_mem>(static_cast<std::uintptr_t>(wire::handleOfAllocation(start)));
}

cl_mem svmAt(std::uintptr_t address) {
  const Range allocation = sharedAllocationAt(address);
  cl_mem handle = handleForSvm(allocation.begin);
  return !allocation.isEmpty() && findView(handle) != nullptr ? handle : nullptr;
}

}  // namespace bufscope::agent
