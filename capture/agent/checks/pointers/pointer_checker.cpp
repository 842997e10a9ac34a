#include "capture/agent/checks/pointers/pointer_checker.h"

#include <set>

#include "capture/agent/base/safe_copy.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/memory/creation.h"
#include "capture/agent/memory/kernel_arguments.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/record/call.h"

namespace bufscope::agent {
namespace {

// Pointers lie in small tables, or at the head of large ones.
constexpr std::size_t kScannedEarly = 64 << 10;
constexpr std::size_t kScannedLater = 4 << 10;
constexpr std::size_t kMostPointers = 256;
constexpr std::size_t kMostVisited = 256;
constexpr std::size_t kMostTold = 16;

/// Calls `visit(offset, word)` for the first aligned words that are `wanted`.
template <typename Wanted, typename Visit>
void scanWords(Range offsets, std::uintptr_t source, Wanted wanted, Visit visit) {
  constexpr std::size_t kWord = sizeof(std::uintptr_t);
  const std::size_t skipped = (0 - offsets.begin) % kWord;
  if (offsets.size() < skipped + kWord) return;
  std::vector<std::uintptr_t> words((offsets.size() - skipped) / kWord);
  if (!copySafely(words.data(), {source + skipped, source + skipped + words.size() * kWord}))
    return;
  for (std::size_t i = 0, found = 0; i < words.size() && found < kMostPointers; ++i) {
    if (!wanted(words[i])) continue;
    visit(offsets.begin + skipped + i * kWord, words[i]);
    ++found;
  }
}

cl_mem holderAt(std::uintptr_t address) {
  const Range allocation = sharedAllocationAt(address);
  return allocation.isEmpty() ? nullptr : handleForSvm(allocation.begin);
}

}  // namespace

void PointerChecker::onSharedAllocated(Range addresses) {
  checkers().needEveryLaunch = true;
  allocations_ = allocations_.joined(addresses);
  cl_mem handle = handleForSvm(addresses.begin);
  holders_.erase(handle);
  constexpr std::uintptr_t kLowestAddress = 1 << 16;
  scanWords(
      {0, std::min(addresses.size(), kScannedEarly)}, addresses.begin,
      [](std::uint64_t word) { return word >= kLowestAddress && word >> 48 == 0 && word % 8 == 0; },
      [&](std::size_t offset, std::uintptr_t word) { holders_[handle].leftovers[offset] = word; });
}

void PointerChecker::onSharedFreed(std::uintptr_t start) { holders_.erase(handleForSvm(start)); }

void PointerChecker::onStorageGone(Storage& storage) {
  if (!storage.isSvm) holders_.erase(storage.handle);
}

void PointerChecker::noteStored(cl_mem holder, Range offsets, std::uintptr_t source, bool early) {
  if (allocations_.isEmpty()) return;
  if (const auto known = holders_.find(holder); known != holders_.end()) {
    Words& pointers = known->second.pointers;
    early |= !pointers.empty();
    pointers.erase(pointers.lower_bound(offsets.begin), pointers.lower_bound(offsets.end));
  }
  if (source == 0) return;
  offsets.end = std::min(offsets.end, offsets.begin + (early ? kScannedEarly : kScannedLater));
  scanWords(
      offsets, source,
      [this](std::uintptr_t word) {
        return allocations_.meets({word, word + 1}) && holderAt(word) != nullptr;
      },
      [&](std::size_t offset, std::uintptr_t word) {
        auto& [pointers, leftovers] = holders_[holder];
        const auto leftover = leftovers.find(offset);
        if ((leftover == leftovers.end() || leftover->second != word) &&
            pointers.size() < kMostPointers)
          pointers[offset] = word;
      });
}

void PointerChecker::onStorageCreated(Storage& storage, const MemoryRequest& request) {
  holders_.erase(storage.handle);
  if (!request.isImage) noteStored(storage.handle, storage.whole, request.hostRows.begin, true);
}

void PointerChecker::beforeUnmap(Storage& storage, MappedRegion& mappedRegion) {
  if (mappedRegion.forWriting() && !mappedRegion.isImage)
    noteStored(storage.handle, mappedRegion.offsets, mappedRegion.host.begin, mappedRegion.early);
}

void PointerChecker::planEnqueue(Enqueue& enqueue) {
  if (allocations_.isEmpty()) return;
  const Command& command = *enqueue.command;
  if (command.action() == wire::Action::Launch) return tellReach(enqueue);
  if (command.action() != wire::Action::Transfer) return;
  const Rows& from = command.hostSource;
  const std::uintptr_t source = from.bytes() == from.bounds().size() ? from.begin : 0;
  const wire::Record inputs = enqueue.call.inputs();
  if (const std::uintptr_t to = inputs.get(wire::Field::Pointer); enqueue.call.info().byPointer) {
    const std::uintptr_t offset = to - sharedAllocationAt(to).begin;
    if (cl_mem holder = holderAt(to))
      noteStored(holder, Range::of(reinterpret_cast<void*>(offset), inputs.get(wire::Field::Size)),
                 source, command.early);
    return;
  }
  for (const Use& use : command.uses)
    if (use.writes() && !use.isImage)
      noteStored(use.storage->handle, use.rows.bounds(),
                 use.rows.bounds().size() == from.bytes() ? source : 0, command.early);
}

void PointerChecker::tellReach(const Enqueue& launch) {
  const Command& command = *launch.command;
  const KernelBindings* bound =
      bindingsOf(reinterpret_cast<cl_kernel>(launch.call.inputs().get(wire::Field::Kernel)));
  if (bound == nullptr) return;
  std::vector<cl_mem> reached;
  std::set<cl_mem> seen{nullptr};
  const auto reach = [&](cl_mem holder) {
    const bool isNew = seen.insert(holder).second;
    if (isNew) reached.push_back(holder);
    return isNew;
  };
  for (const KernelArgument& argument : bound->arguments) reach(holderAt(argument.pointer));
  for (const Use& use : command.uses) reach(use.storage->handle);
  for (const std::uintptr_t pointer : bound->indirect) reach(holderAt(pointer));
  // Launches on fine-grained memory alone are counted nowhere else.
  const bool early = command.uses.empty() ? isEarlyHandOver(command.stack) : command.early;

  std::size_t told = 0;
  bool foundAny = false;
  for (std::size_t i = 0; i < reached.size() && i < kMostVisited && told < kMostTold; ++i) {
    cl_mem holder = reached[i];
    auto known = holders_.find(holder);
    // The host writes all but coarse-grained memory with no call.
    const Range direct = findView(holder) == nullptr ? sharedAllocationAt(toWord(holder)) : Range();
    if (!direct.isEmpty() &&
        (early || (known != holders_.end() && !known->second.pointers.empty())))
      noteStored(holder, {0, direct.size()}, direct.begin, true);
    if (known = holders_.find(holder); known == holders_.end()) continue;
    for (const auto& [offset, pointer] : known->second.pointers) {
      foundAny = true;
      if (told == kMostTold || !reach(holderAt(pointer))) continue;
      tell({.kind = wire::FactKind::PointerStored,
            .memory = toWord(reached.back()),
            .other = toWord(holder),
            .offset = offset});
      ++told;
    }
  }
  if (foundAny && told == 0) tell({.kind = wire::FactKind::PointerStored});
}

}  // namespace bufscope::agent
