// A small block is found by looking back for its start, and a large one by looking ahead for its
// end. So a search costs a thousandth of copying the bytes that it is about.
#include "capture/agent/entry/heap_blocks.h"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cerrno>

namespace bufscope::agent {
namespace {

constexpr std::size_t kWord = sizeof(std::size_t);
constexpr std::size_t kSmallestChunk = 4 * kWord;
constexpr std::size_t kLarge = 4096;
constexpr std::size_t kLeafBytes = 16 << 20;
constexpr auto kRelaxed = std::memory_order_relaxed;

struct Leaf {
  /// Twice the size, and whether it starts in the second half of those bytes.
  std::array<std::atomic<std::uint16_t>, kLeafBytes / kSmallestChunk> starts;
  /// The size times kLarge, and where among those bytes its last one lies.
  std::array<std::atomic<std::uint64_t>, kLeafBytes / kLarge> ends;
};

struct Slot {
  std::atomic<std::uintptr_t> key;
  std::atomic<Leaf*> leaf;
};

/// Room for a heap that is spread over 256 GiB.
constinit std::array<Slot, sizeof(void*) == 8 ? 1 << 14 : 1 << 8> slots{};

[[gnu::noinline]] Leaf* makeLeaf(Slot& slot) {
  const int saved = errno;
  void* made = mmap(nullptr, sizeof(Leaf), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  Leaf* other = nullptr;
  if (made != MAP_FAILED && !slot.leaf.compare_exchange_strong(other, static_cast<Leaf*>(made)))
    munmap(made, sizeof(Leaf));
  errno = saved;
  return slot.leaf;
}

Leaf* leafOf(std::uintptr_t address, bool makes) {
  constexpr std::size_t kMostProbes = 64;
  const std::uintptr_t key = address / kLeafBytes + 1;
  for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
    Slot& slot = slots[(key + probe * probe * 61) % slots.size()];
    std::uintptr_t found = slot.key.load(kRelaxed);
    if (found == 0 && !makes) break;
    if (found == 0 && slot.key.compare_exchange_strong(found, key)) found = key;
    if (found != key) continue;
    Leaf* leaf = slot.leaf.load(std::memory_order_acquire);
    return leaf != nullptr || !makes ? leaf : makeLeaf(slot);
  }
  return nullptr;
}

std::atomic<std::uint16_t>* startAt(std::uintptr_t address, bool makes = false) {
  Leaf* leaf = leafOf(address, makes);
  return leaf != nullptr ? &leaf->starts[address % kLeafBytes / kSmallestChunk] : nullptr;
}

std::atomic<std::uint64_t>* endAt(std::uintptr_t address, bool makes = false) {
  Leaf* leaf = leafOf(address, makes);
  return leaf != nullptr ? &leaf->ends[address % kLeafBytes / kLarge] : nullptr;
}

Range largeBlockOf(std::uint64_t entry, std::uintptr_t page) {
  const std::uintptr_t end = page + entry % kLarge + 1;
  return {end - static_cast<std::uintptr_t>(entry / kLarge), end};
}

Range smallBlockAround(std::uintptr_t address) {
  std::uintptr_t at = address / kSmallestChunk * kSmallestChunk;
  const Leaf* leaf = leafOf(at, false);
  for (; address - at < kLarge + kSmallestChunk && at != 0; at -= kSmallestChunk) {
    if (at % kLeafBytes == kLeafBytes - kSmallestChunk) leaf = leafOf(at, false);
    const std::uint16_t entry =
        leaf != nullptr ? leaf->starts[at % kLeafBytes / kSmallestChunk].load(kRelaxed) : 0;
    const std::uintptr_t start = at + entry % 2 * (kSmallestChunk / 2);
    if (entry != 0 && start <= address) return {start, start + entry / 2};
  }
  return {};
}

Range firstLargeBlockEndingIn(Range range) {
  for (std::uintptr_t page = range.begin / kLarge * kLarge; page < range.end;) {
    const Leaf* leaf = leafOf(page, false);
    const std::uintptr_t leafEnd = (page / kLeafBytes + 1) * kLeafBytes;
    for (; leaf != nullptr && page < std::min(leafEnd, range.end); page += kLarge) {
      const std::uint64_t entry = leaf->ends[page % kLeafBytes / kLarge].load(kRelaxed);
      if (entry != 0 && largeBlockOf(entry, page).end > range.begin)
        return largeBlockOf(entry, page);
    }
    if (leafEnd == 0) break;
    page = leafEnd;
  }
  return {};
}

}  // namespace

void noteBlock(const void* block, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  if (start == 0 || size == 0) return;
  if (size < kLarge) {
    if (auto* entry = startAt(start, true))
      entry->store(size * 2 + start / (kSmallestChunk / 2) % 2, kRelaxed);
  } else if (auto* entry = endAt(start + size - 1, true)) {
    entry->store(std::uint64_t{size} * kLarge + (start + size - 1) % kLarge, kRelaxed);
  }
}

std::size_t forgetBlock(const void* block) {
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  if (start == 0) return 0;
  if (auto* entry = startAt(start)) {
    if (const std::uint16_t small = entry->load(kRelaxed)) {
      entry->store(0, kRelaxed);
      return small / 2;
    }
  }
  // The chunk is at most two pages longer than was asked for, or an alignment.
  constexpr std::size_t kMostSlack = 1 << 30;
  const std::size_t chunk = static_cast<const std::size_t*>(block)[-1] & ~std::size_t{7};
  const std::uintptr_t end = start + chunk;
  for (std::uintptr_t page = end / kLarge * kLarge;
       chunk >= kLarge && page >= start && end - page < kMostSlack; page -= kLarge) {
    auto* entry = endAt(page);
    const Range found = largeBlockOf(entry != nullptr ? entry->load(kRelaxed) : 0, page);
    if (found.begin != start || found.isEmpty()) continue;
    entry->store(0, kRelaxed);
    return found.size();
  }
  return 0;
}

Range blockEndingIn(Range range) {
  constexpr std::size_t kFarthest = std::size_t{1} << (sizeof(void*) == 8 ? 38 : 31);
  range.end = range.begin + std::min(range.size(), kFarthest);
  Range block = smallBlockAround(range.begin);
  if (block.end <= range.begin) block = firstLargeBlockEndingIn(range);
  return block.begin <= range.begin && block.end <= range.end ? block : Range();
}

}  // namespace bufscope::agent
