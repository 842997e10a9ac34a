#include "capture/agent/guard/exposed.h"

#include <atomic>

#include "capture/agent/guard/pages.h"

namespace bufscope::agent::guard {
namespace {

struct Slot {
  Range range() const {
    // Its thread may move on to another call meanwhile.
    for (;;) {
      const std::uintptr_t last = end;
      const std::uintptr_t first = begin;
      if (last == end) return {first, last};
    }
  }

  std::atomic<bool> taken;
  std::atomic<Use> use;
  std::atomic<std::uintptr_t> begin;
  std::atomic<std::uintptr_t> end;  ///< 0 while it holds nothing.
};

constinit std::array<Slot, 4096> slots{};
constinit std::atomic<std::size_t> slotsEverTaken = 0;

// The number of guards in each stretch of addresses, with far-apart stretches sharing a counter.
constexpr int kStretchBits = 20;
constexpr std::size_t kCounters = 8192;
constinit std::array<std::atomic<std::uint32_t>, kCounters> nearby{};
constinit std::atomic<std::uint32_t> guardCount = 0;

Range stretchesOf(Range range) {
  const std::uintptr_t first = range.begin >> kStretchBits;
  return {first,
          std::min<std::uintptr_t>(((range.end - 1) >> kStretchBits) + 1, first + kCounters)};
}

}  // namespace

std::optional<std::uint16_t> listExposed(Exposed exposed) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    Slot& slot = slots[index];
    if (slot.taken.load(std::memory_order_relaxed) || slot.taken.exchange(true)) continue;
    std::size_t known = slotsEverTaken;
    while (known <= index && !slotsEverTaken.compare_exchange_weak(known, index + 1)) {
    }
    slot.use.store(exposed.use, std::memory_order_relaxed);
    slot.begin.store(exposed.range.begin, std::memory_order_release);
    slot.end = exposed.range.end;
    return index;
  }
  return std::nullopt;
}

void widenExposed(std::uint16_t slot, Range range) {
  const Range both = slots[slot].range().joined(range);
  slots[slot].use = Use::Unknown;
  slots[slot].begin = both.begin;
  slots[slot].end = both.end;
}

Exposed exposedIn(std::uint16_t slot) { return {slots[slot].range(), slots[slot].use}; }

void unlistExposed(std::uint16_t slot) {
  slots[slot].end = 0;
  slots[slot].taken.store(false, std::memory_order_release);
}

void unlistAllExposed() {
  for (std::size_t slot = 0; slot < slotsEverTaken; ++slot) unlistExposed(slot);
}

Allowed allowedForSystemCalls(Range& pages) {
  Allowed allowed = Allowed::Nothing;
  for (const Slot& slot : std::span(slots.data(), slotsEverTaken)) {
    const Range given = pagesMeeting(slot.range());
    if (!given.meets(pages)) continue;
    if (given.begin > pages.begin) {
      pages.end = given.begin;
      continue;
    }
    pages.end = std::min(pages.end, given.end);
    allowed = std::max(allowed, slot.use == Use::Loads ? Allowed::Loads : Allowed::Everything);
  }
  return allowed;
}

void countNear(Range guarded, int change) {
  const Range stretches = stretchesOf(guarded);
  for (std::uintptr_t each = stretches.begin; each < stretches.end; ++each)
    nearby[each % kCounters] += change;
  guardCount += change;
}

bool isNearGuard(Range range) {
  if (guardCount == 0 || range.isEmpty()) return false;
  const Range stretches = stretchesOf(range);
  for (std::uintptr_t each = stretches.begin; each < stretches.end; ++each)
    if (nearby[each % kCounters] != 0) return true;
  return false;
}

}  // namespace bufscope::agent::guard
