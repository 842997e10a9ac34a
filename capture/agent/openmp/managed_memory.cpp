#include "capture/agent/openmp/managed_memory.h"

#include <pthread.h>

#include <atomic>
#include <map>
#include <mutex>

namespace bufscope::openmp {
namespace {

constexpr Allocator kNullAllocator = 0;
/// ompx_gnu_managed_mem_alloc. Those above it are addresses.
constexpr Allocator kManagedAllocator = 201;
constexpr Allocator kLowestAddress = 4096;

struct Known {
  std::map<Allocator, bool> allocators;  ///< Whether each is managed.
  std::map<const char*, Block> blocks;
};

constinit std::mutex knownMutex;
constinit std::atomic<bool> anyBlock = false;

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
