#include "capture/agent/watch/window_watch.h"

#include <algorithm>

#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"
#include "capture/agent/settings.h"
#include "capture/agent/watch/storage_watch.h"
#include "capture/agent/watch/strays.h"
#include "capture/agent/watch/transfer_watch.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;

/// Programs keep the first pointer that they got for each part, or a recent one.
constexpr std::ptrdiff_t kFirstRetired = 16;
constexpr std::ptrdiff_t kLatestRetired = 3;
/// Windows past this many on one storage are leaks, and are not looked at.
constexpr std::size_t kMostWindows = 1024;

wire::Fact factAt(const Storage& storage, const Window& window, FactKind kind, Range addresses) {
  const Range inside = addresses.shared(window.bounds());
  return {.kind = kind,
          .memory = toWord(storage.handle),
          .command = window.map,
          .offset = window.offsets.begin + (inside.begin - window.bounds().begin),
          .size = inside.size(),
          .bytes = inside.size(),
          .until = wire::now()};
}

bool hasStrays(const Storage& storage, const Window& window) {
  return storage.array && storage.array->strays.meets(storage.array->addressesOf(window.offsets));
}

void tellUnwritten(Storage& storage, const Window& window, std::span<const Range> unwritten,
                   std::uint64_t flags, std::uint64_t closedAt) {
  if (!window.invalidates() || unwritten.empty()) return;
  wire::Fact fact = factAt(storage, window, FactKind::WindowUnwritten,
                           std::ranges::max(unwritten, {}, &Range::size));
  fact.flags = flags | (hasStrays(storage, window) ? wire::kFilledBefore : 0);
  fact.since = window.readyAt != 0 ? window.usableAt : closedAt;
  fact.until = closedAt;
  tell(fact);
  storage.troubled |= (flags & (wire::kWhole | wire::kSampled)) == wire::kWhole;
}

void lookAtWriteWindow(Storage& storage, Window& window, bool changedInFlight) {
  const std::uint64_t closedAt = wire::now();
  std::vector<Range> unwritten;
  if (window.filledByTransfer || changedInFlight) {
    window.print.forget(window.bounds());
  } else if (window.readyAt == 0) {
    unwritten.push_back(window.bounds());
    tellUnwritten(storage, window, unwritten, wire::kWhole | wire::kNeverAwaited, closedAt);
  } else {
    const auto difference = window.print.compare(window.bounds(), kExact);
    countCoverage(window.host().bytes(), difference.comparedBytes);
    const std::uint64_t sampled =
        difference.comparedBytes < window.host().bytes() ? wire::kSampled : 0;
    if (difference.found()) {
      wire::Fact fact = factOn(storage, window, FactKind::HostAccess, difference);
      fact.flags |= wire::kInWindow | (difference.same.empty() ? wire::kWhole : 0) | sampled;
      fact.since = window.usableAt;
      fact.until = closedAt;
      tell(fact);
    }
    unwritten = difference.same;
    tellUnwritten(storage, window, unwritten, (difference.found() ? 0 : wire::kWhole) | sampled,
                  closedAt);
  }
  if (storage.array) keepStrays(storage, window, unwritten);
}

void dropRetired(Storage& storage, std::size_t index) {
  unlistHostMemory(storage, storage.retired[index]->bounds());
  storage.retired.erase(storage.retired.begin() + static_cast<std::ptrdiff_t>(index));
}

}  // namespace

wire::Fact factOn(const Storage& storage, const Window& window, FactKind kind,
                  const Fingerprint::Difference& difference) {
  wire::Fact fact =
      factAt(storage, window, kind, difference.changed.front().joined(difference.changed.back()));
  fact.flags = wire::kStores;
  fact.bytes = difference.changedBytes;
  fact.since = difference.since;
  return fact;
}

wire::Fact factOn(const Storage& storage, const Window& window, FactKind kind, const Touch& touch,
                  std::uint64_t flags) {
  wire::Fact fact = factAt(storage, window, kind, touch.range);
  fact.flags =
      flags | (touch.stores ? wire::kStores : 0) | (touch.bySystemCall ? wire::kBySystemCall : 0);
  fact.since = fact.until;
  fact.stack = touch.stack;
  return fact;
}

void openWindow(Storage& storage, const WindowPtr& window) {
  const Range bounds = window->bounds();
  for (const StoragePtr& other : storagesAt(bounds))
    if (other.get() != &storage) forgetRetiredAt(*other, bounds);
  for (const WindowPtr& other : storage.windows) {
    if (!other->bounds().meets(bounds) || (!other->forWriting() && !window->forWriting())) continue;
    // Either may be written through the other.
    lookAtReadWindow(storage, *other);
    for (Window* each : {other.get(), window.get()}) {
      each->filledByTransfer = true;
      each->print.forget(each->bounds());
    }
  }
  if (storage.windows.size() >= kMostWindows) {
    storage.stopWatching(wire::Limit::OpenMaps);
    // The emulation needs every one to undo it.
    if (!storage.emulated) return;
  }
  storage.windows.push_back(window);
  listHostMemory(storage, bounds);
}

WindowPtr claimWindow(Storage& storage, cl_mem handle, std::uintptr_t pointer) {
  WindowPtr claimed;
  // Of several at one address the tracker closes one for writing first.
  for (const WindowPtr& window : storage.windows)
    if (window->handle == handle && window->host().begin == pointer && !window->closing &&
        (!claimed || (window->forWriting() && !claimed->forWriting())))
      claimed = window;
  if (claimed) claimed->closing = true;
  return claimed;
}

void lookAtClosingWindow(Storage& storage, Window& window) {
  const CommandPtr map = window.mapCommand.lock();
  const bool changedInFlight = (map && lookAtHostSide(*map)) || window.touchedInFlight;
  if (!storage.array) {
    // From here on the memory is the driver's, to change or to free.
    lookAtHostSidesAt(window.bounds());
    for (Command* transfer : transfersAt(window.bounds())) loosenHostSide(*transfer);
  }
  if (!storage.isWatched()) return;
  if (window.forWriting())
    lookAtWriteWindow(storage, window, changedInFlight);
  else
    lookAtReadWindow(storage, window);
}

void retireWindow(Storage& storage, const WindowPtr& window) {
  if (std::erase(storage.windows, window) == 0) return;  // Its SVM has been freed meanwhile.
  if (storage.array || (!storage.isWatched() && !window->pages))
    return unlistHostMemory(storage, window->bounds());

  auto& retired = storage.retired;
  window->touched = false;
  window->isFirst = std::ranges::count(retired, true, &Window::isFirst) < kFirstRetired;
  for (std::size_t index = retired.size(); index-- > 0;) {
    if (retired[index]->bounds() == window->bounds())
      dropRetired(storage, index);
    else if (retired[index]->offsets == window->offsets)
      window->isFirst = false;
  }
  retired.push_back(window);
  if (std::ranges::count(retired, false, &Window::isFirst) <= kLatestRetired) return;
  dropRetired(storage, std::ranges::find(retired, false, &Window::isFirst) - retired.begin());
  if (checksContents()) noteUnjudged(wire::Limit::OldMapPointers);
}

void settleWindow(Storage& storage, Window& window) {
  if (window.readyAt == 0 || window.closing || window.filledByTransfer ||
      isIncoming(window.bounds()))
    return;
  if (!storage.emulated && std::ranges::any_of(storage.writes.counts(), [&](const auto& each) {
        return each.first.meets(window.offsets);
      }))
    return;
  // Later, the host may have written it already, which would then go unseen.
  if (window.forWriting() && !window.justReady) return;
  if (window.forWriting())
    window.print.takeBlocks(storage.allowance(window.early || hasStrays(storage, window)));
  else
    window.print.take(storage.allowance(window.early));
}

void lookAtReadWindow(Storage& storage, Window& window) {
  if (window.forWriting() || window.readyAt == 0) return;
  const auto difference = window.print.compare(window.bounds(), kExact);
  countCoverage(window.host().bytes(), difference.comparedBytes);
  storage.troubled |= difference.found();
  if (difference.found() && !difference.unreadable && !window.touched)
    tell(factOn(storage, window, FactKind::ReadWindowWritten, difference));
}

}  // namespace bufscope::agent
