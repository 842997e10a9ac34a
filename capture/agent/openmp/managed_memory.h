#pragma once

#include <cstddef>

#include "capture/agent/openmp/runtime.h"

// Which allocators and blocks are managed. A program that has none pays a load for each question.
namespace bufscope::openmp {

/// ompx_gnu_managed_mem_space.
inline constexpr std::uintptr_t kManagedSpace = 200;

void noteAllocator(Allocator allocator, std::uintptr_t space);
void forgetAllocator(Allocator allocator);
bool isManaged(const Libgomp& libgomp, Allocator allocator);

/// Whether `block`, which a managed allocator has just given, is ordinary memory.
bool fellBack(const Libgomp& libgomp, const void* block, std::size_t size);

struct Block {
  std::size_t size = 0;
  bool fellBack = false;
  bool wasMapped = false;  ///< So a device may have a copy of it.
};
void addBlock(const void* start, Block block);
/// Empty if there is none that starts there.
std::optional<Block> takeBlock(const void* start);
/// Remembers the latest blocks that were taken for good, until their addresses are given out again.
void noteFreed(const void* start, Block block);
void noteReused(const void* start, std::size_t size);
bool wasFreed(const void* start);
/// Whether it lies in one of those, and cannot be ordinary memory by now.
bool leadsToFreed(const void* address);
/// The one that holds the address. With `maps`, it counts as mapped from now on.
std::optional<Block> blockAt(const void* address, bool maps);

}  // namespace bufscope::openmp
