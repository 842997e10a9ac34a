#include "capture/agent/guard/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace bufscope::agent::guard {
namespace {

/// More than the restricted pages and the known mappings take at their limits.
constexpr std::size_t kHeadroom = 2 << 20;
constexpr std::size_t kSmallestBlock = 16;

struct FreeBlock {
  FreeBlock* next;
};

/// By the logarithm of their size.
constinit std::array<FreeBlock*, sizeof(std::size_t) * 8> freeBlocks{};
constinit std::byte* untouched = nullptr;
constinit std::size_t untouchedBytes = 0;

std::size_t classOf(std::size_t bytes) {
  return std::bit_width(std::max(bytes, kSmallestBlock) - 1);
}

}  // namespace

bool reserveRoom(std::size_t bytes) {
  if (untouchedBytes >= bytes + kHeadroom) return true;
  const std::size_t size = 2 * (bytes + kHeadroom);
  void* chunk = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (chunk == MAP_FAILED) return false;
  untouched = static_cast<std::byte*>(chunk);
  untouchedBytes = size;
  return true;
}

void* takeBlock(std::size_t bytes) {
  const std::size_t sizeClass = classOf(bytes);
  if (FreeBlock*& first = freeBlocks[sizeClass]; first != nullptr)
    return std::exchange(first, first->next);
  const std::size_t size = std::size_t{1} << sizeClass;
  untouchedBytes -= size;
  return std::exchange(untouched, untouched + size);
}

void returnBlock(void* block, std::size_t bytes) {
  FreeBlock*& first = freeBlocks[classOf(bytes)];
  first = new (block) FreeBlock{first};
}

}  // namespace bufscope::agent::guard
