#include "capture/agent/checks/guards/margin_checker.h"

#include "capture/agent/memory/memory_lock.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

/// On a window.
struct Margins {
  std::uint64_t owner = 0;
  bool caughtStore = false;
};

std::array<Range, 2> beside(Range inner, Range outer) {
  return {Range{outer.begin, inner.begin}, Range{inner.end, outer.end}};
}

wire::Fact factOutside(cl_mem storage, const Window& window, Range touched) {
  const Range inside = window.extent();
  const bool isBefore = touched.begin < inside.begin;
  return {.kind = wire::FactKind::OutsideWindow,
          .flags = isBefore ? wire::kBeforeStart : 0,
          .memory = toWord(storage),
          .command = window.map,
          .offset = isBefore ? inside.begin - touched.begin
                             : std::max(touched.begin, inside.end) - inside.end,
          .size = touched.size(),
          .bytes = inside.size(),
          .until = wire::now()};
}

}  // namespace

void MarginChecker::onWindowOpened(Command& map) {
  const Window& window = *map.window;
  if (!window.pages) return;
  for (const Range rest : beside(window.extent(), window.pages->whole()))
    if (!rest.isEmpty()) poisonRows(Rows::of(rest));
  const std::uint64_t owner = window.attached.get<Margins>().owner = nextId();
  if (!guards_) return;
  const auto [before, after] = beside(window.pages->whole(), window.pages->reserved());
  setGuards(owner, std::array{GuardedRange{before, Allowed::Nothing},
                              GuardedRange{after, Allowed::Nothing}});
  guarded_[owner] = {map.uses.front().storage->handle, map.window};
}

void MarginChecker::unguard(const Window& window) {
  const auto* margins = window.attached.find<Margins>();
  if (margins != nullptr && guarded_.erase(margins->owner) != 0) dropGuards(margins->owner);
}

void MarginChecker::beforeUnmap(Storage& storage, Window& window) {
  const auto* margins = window.attached.find<Margins>();
  if (margins == nullptr) return;
  unguard(window);
  if (margins->caughtStore) return;
  const auto tellStore = [&](Range spoilt) {
    wire::Fact fact = factOutside(storage.handle, window, spoilt);
    fact.flags |= wire::kStores;
    fact.since = window.readyAt;
    tell(fact);
  };
  for (const Range rest : beside(window.extent(), window.pages->whole()))
    if (const Range spoilt = spoiltPoison(rest); !spoilt.isEmpty()) return tellStore(spoilt);
  // The margins begin as zeros, and a loop that overruns comes to these bytes first.
  constexpr std::size_t kNear = 64;
  const Range whole = window.pages->whole();
  for (const Range near : beside(whole, {whole.begin - kNear, whole.end + kNear}))
    for (std::uintptr_t at = near.begin; at < near.end; ++at)
      if (*reinterpret_cast<const char*>(at) != 0) return tellStore({at, at + 1});
}

void MarginChecker::onStorageGone(Storage& storage) {
  for (const WindowPtr& window : storage.windows) unguard(*window);
}

void MarginChecker::onTouch(const Touch& touch) {
  const auto found = guarded_.find(touch.owner);
  const WindowPtr window = found != guarded_.end() ? found->second.window.lock() : nullptr;
  // A system call may be offered more room than it fills.
  if (!window || (touch.bySystemCall && touch.stores)) return;
  wire::Fact fact = factOutside(found->second.storage, *window, touch.range);
  fact.flags |= (touch.stores ? wire::kStores : 0) | (touch.bySystemCall ? wire::kBySystemCall : 0);
  fact.stack = touch.stack;
  window->attached.get<Margins>().caughtStore |= touch.stores;
  tell(fact);
}

}  // namespace bufscope::agent
