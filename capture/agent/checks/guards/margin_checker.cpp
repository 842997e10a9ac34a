#include "capture/agent/checks/guards/margin_checker.h"

#include "capture/agent/memory/memory_lock.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

/// On a mapped region.
struct Margins {
  std::uint64_t owner = 0;
  bool caughtStore = false;
};

std::array<Range, 2> beside(Range inner, Range outer) {
  return {Range{outer.begin, inner.begin}, Range{inner.end, outer.end}};
}

wire::Fact factOutside(cl_mem storage, const MappedRegion& mappedRegion, Range touched) {
  const Range inside = mappedRegion.extent();
  const bool isBefore = touched.begin < inside.begin;
  return {.kind = wire::FactKind::OutsideMappedRegion,
          .flags = isBefore ? wire::kBeforeStart : 0,
          .memory = toWord(storage),
          .command = mappedRegion.map,
          .offset = isBefore ? inside.begin - touched.begin
                             : std::max(touched.begin, inside.end) - inside.end,
          .size = touched.size(),
          .bytes = inside.size(),
          .until = wire::now()};
}

}  // namespace

void MarginChecker::onMappedRegionOpened(Command& map) {
  const MappedRegion& mappedRegion = *map.mappedRegion;
  if (!mappedRegion.pages) return;
  for (const Range rest : beside(mappedRegion.extent(), mappedRegion.pages->whole()))
    if (!rest.isEmpty()) poisonRows(Rows::of(rest));
  const std::uint64_t owner = mappedRegion.attached.get<Margins>().owner = nextId();
  if (!guards_) return;
  const auto [before, after] = beside(mappedRegion.pages->whole(), mappedRegion.pages->reserved());
  setGuards(owner, std::array{GuardedRange{before, Allowed::Nothing},
                              GuardedRange{after, Allowed::Nothing}});
  guarded_[owner] = {map.uses.front().storage->handle, map.mappedRegion};
}

void MarginChecker::unguard(const MappedRegion& mappedRegion) {
  const auto* margins = mappedRegion.attached.find<Margins>();
  if (margins != nullptr && guarded_.erase(margins->owner) != 0) dropGuards(margins->owner);
}

void MarginChecker::beforeUnmap(Storage& storage, MappedRegion& mappedRegion) {
  const auto* margins = mappedRegion.attached.find<Margins>();
  if (margins == nullptr) return;
  unguard(mappedRegion);
  if (margins->caughtStore) return;
  const auto tellStore = [&](Range spoilt) {
    wire::Fact fact = factOutside(storage.handle, mappedRegion, spoilt);
    fact.flags |= wire::kStores;
    fact.since = mappedRegion.readyAt;
    tell(fact);
  };
  for (const Range rest : beside(mappedRegion.extent(), mappedRegion.pages->whole()))
    if (const Range spoilt = spoiltPoison(rest); !spoilt.isEmpty()) return tellStore(spoilt);
  // The margins begin as zeros, and a loop that overruns comes to these bytes first.
  constexpr std::size_t kNear = 64;
  const Range whole = mappedRegion.pages->whole();
  for (const Range near : beside(whole, {whole.begin - kNear, whole.end + kNear}))
    for (std::uintptr_t at = near.begin; at < near.end; ++at)
      if (*reinterpret_cast<const char*>(at) != 0) return tellStore({at, at + 1});
}

void MarginChecker::onStorageGone(Storage& storage) {
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions) unguard(*mappedRegion);
}

void MarginChecker::onTouch(const Touch& touch) {
  const auto found = guarded_.find(touch.owner);
  const MappedRegionPtr mappedRegion =
      found != guarded_.end() ? found->second.mappedRegion.lock() : nullptr;
  // A system call may be offered more room than it fills.
  if (!mappedRegion || (touch.bySystemCall && touch.stores)) return;
  wire::Fact fact = factOutside(found->second.storage, *mappedRegion, touch.range);
  fact.flags |= (touch.stores ? wire::kStores : 0) | (touch.bySystemCall ? wire::kBySystemCall : 0);
  fact.stack = touch.stack;
  mappedRegion->attached.get<Margins>().caughtStore |= touch.stores;
  tell(fact);
}

}  // namespace bufscope::agent
