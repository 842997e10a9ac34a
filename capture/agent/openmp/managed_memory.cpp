#include "capture/agent/openmp/managed_memory.h"
#include "capture/agent/base/linkage.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>

/// Null unless libbufscope-heap.so is preloaded.
#pragma weak bufscope_heap_block

namespace bufscope::openmp {
namespace {

constexpr Allocator kNullAllocator = 0;
/// ompx_gnu_managed_mem_alloc. Those above it are addresses.
constexpr Allocator kManagedAllocator = 201;
constexpr Allocator kLowestAddress = 4096;

struct Known {
  std::map<Allocator, bool> allocators;  ///< Whether each is managed.
  std::map<const char*, Block> blocks;
  std::deque<std::pair<const char*, Block>> freed;
};

constinit std::mutex knownMutex;
constinit std::atomic<bool> anyBlock = false;
constinit std::atomic<bool> anyFreed = false;

/// Needs the mutex.
Known& known() {
  static Known* const instance = new Known;
  return *instance;
}

__attribute__((constructor)) void prepareForFork() {
  const auto unlock = [] { knownMutex.unlock(); };
  pthread_atfork([] { knownMutex.lock(); }, unlock, unlock);
}

/// What libgomp keeps before each block. The layout is private, and the same from GCC 11 to 16.
struct BlockHeader {
  std::uintptr_t base;
  std::size_t size;
  Allocator allocator;
  std::uintptr_t padding;
};

}  // namespace

void noteAllocator(Allocator allocator, std::uintptr_t space) {
  const std::lock_guard lock(knownMutex);
  known().allocators[allocator] = space == kManagedSpace;
}

void forgetAllocator(Allocator allocator) {
  const std::lock_guard lock(knownMutex);
  known().allocators.erase(allocator);
}

bool isManaged(const Libgomp& libgomp, Allocator allocator) {
  if (allocator == kNullAllocator) allocator = libgomp.defaultAllocator();
  if (allocator < kLowestAddress) return allocator == kManagedAllocator;
  const std::lock_guard lock(knownMutex);
  const auto found = known().allocators.find(allocator);
  // libgomp makes one itself from OMP_ALLOCATOR. Each begins with its memory space.
  return found != known().allocators.end()
             ? found->second
             : *reinterpret_cast<const std::uintptr_t*>(allocator) == kManagedSpace;
}

bool fellBack(const Libgomp& libgomp, const void* block, std::size_t size) {
  if (!libgomp.device()) return true;
  const BlockHeader& header = static_cast<const BlockHeader*>(block)[-1];
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  const bool plausible = header.base < address && header.size > size &&
                         address - header.base <= header.size - size &&
                         header.allocator != kNullAllocator;
  return plausible && !isManaged(libgomp, header.allocator);
}

void addBlock(const void* start, Block block) {
  const std::lock_guard lock(knownMutex);
  known().blocks[static_cast<const char*>(start)] = block;
  anyBlock = true;
}

std::optional<Block> takeBlock(const void* start) {
  if (!anyBlock) return std::nullopt;
  const std::lock_guard lock(knownMutex);
  const auto taken = known().blocks.extract(static_cast<const char*>(start));
  anyBlock = !known().blocks.empty();
  return taken ? std::optional(taken.mapped()) : std::nullopt;
}

void noteFreed(const void* start, Block block) {
  constexpr std::size_t kMostFreed = 256;
  const std::lock_guard lock(knownMutex);
  if (known().freed.size() == kMostFreed) known().freed.pop_front();
  known().freed.emplace_back(static_cast<const char*>(start), block);
  anyFreed = true;
}

void noteReused(const void* start, std::size_t size) {
  if (!anyFreed) return;
  const std::lock_guard lock(knownMutex);
  const auto* first = static_cast<const char*>(start);
  std::erase_if(known().freed, [=](const auto& each) {
    return each.first <= first + size && first < each.first + each.second.size;
  });
}

bool wasFreed(const void* start) {
  if (!anyFreed) return false;
  const std::lock_guard lock(knownMutex);
  return std::ranges::any_of(known().freed, [=](const auto& each) { return each.first == start; });
}

bool leadsToFreed(const void* address) {
  if (!anyFreed) return false;
  const std::lock_guard lock(knownMutex);
  const auto* byte = static_cast<const char*>(address);
  const auto found = std::ranges::find_if(known().freed, [=](const auto& each) {
    return each.first <= byte && byte < each.first + each.second.size;
  });
  if (found == known().freed.end()) return false;
  auto begin = reinterpret_cast<std::uintptr_t>(address);
  std::uintptr_t end = UINTPTR_MAX;
  if (bufscope_heap_block == nullptr || !bufscope_heap_block(&begin, &end))
    return !found->second.fellBack;
  return begin == end;
}

std::optional<Block> blockAt(const void* address, bool maps) {
  if (!anyBlock) return std::nullopt;
  const std::lock_guard lock(knownMutex);
  const auto* byte = static_cast<const char*>(address);
  const auto next = known().blocks.upper_bound(byte);
  if (next == known().blocks.begin()) return std::nullopt;
  auto& [start, block] = *std::prev(next);
  if (static_cast<std::size_t>(byte - start) >= block.size) return std::nullopt;
  block.wasMapped |= maps;
  return block;
}

}  // namespace bufscope::openmp
