#include "capture/agent/checks/contents/window_watch.h"

#include <algorithm>

#include "capture/agent/checks/contents/area_watch.h"
#include "capture/agent/checks/contents/strays.h"
#include "capture/agent/checks/contents/transfer_watch.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/memory/windows.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;

bool hasStrays(const Storage& storage, const Window& window) {
  return storage.array && hasStraysAt(*storage.array, storage.array->addressesOf(window.offsets));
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
  if ((flags & (wire::kWhole | wire::kSampled)) == wire::kWhole) noteFindingIn(storage);
}

void lookAtWriteWindow(Storage& storage, Window& window, bool changedInFlight) {
  const std::uint64_t closedAt = watchOn(window).closedAt;
  std::vector<Range> unwritten;
  if (watchOn(window).filledByTransfer || changedInFlight) {
    watchOn(window).print.forget(window.bounds());
  } else if (window.readyAt == 0) {
    unwritten.push_back(window.bounds());
    tellUnwritten(storage, window, unwritten, wire::kWhole | wire::kNeverAwaited, closedAt);
  } else {
    const auto difference = printOf(storage, window).compare(window.bounds(), kExact);
    countCoverage(window.host.bytes(), difference.comparedBytes);
    const std::uint64_t sampled =
        difference.comparedBytes < window.host.bytes() ? wire::kSampled : 0;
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

void lookAtOverlaps(Storage& storage, Window& opened) {
  for (const WindowPtr& other : storage.windows) {
    if (other.get() == &opened || !other->bounds().meets(opened.bounds()) ||
        (!other->forWriting() && !opened.forWriting()))
      continue;
    // Either may be written through the other.
    lookAtReadWindow(storage, *other);
    for (Window* each : {other.get(), &opened}) {
      watchOn(*each).filledByTransfer = true;
      watchOn(*each).print.forget(each->bounds());
    }
  }
}

void lookAtClosingWindow(Storage& storage, Window& window) {
  const CommandPtr map = window.mapCommand.lock();
  const bool changedInFlight = (map && lookAtHostSide(*map)) || watchOn(window).touchedInFlight;
  if (!storage.array) lookAtHostSidesAt(window.bounds());
  if (!storage.isWatched()) return;
  watchOn(window).closedAt = wire::now();
  if (window.forWriting())
    lookAtWriteWindow(storage, window, changedInFlight);
  else
    lookAtReadWindow(storage, window);
}

void passOnHashes(const Storage& storage, const Window& unmapped) {
  const AreaWatch& watch = watchOn(unmapped);
  if (storage.array && watch.closedAt != 0 && isStillWithinCall(storage))
    watchOn(*storage.array).print.adopt(watch.print, watch.closedAt);
}

void settleWindow(Storage& storage, Window& window, std::uint64_t began) {
  if (window.readyAt == 0 || window.closing || watchOn(window).filledByTransfer ||
      isIncoming(window.bounds()))
    return;
  if (!storage.shadowed && std::ranges::any_of(storage.writes.counts(), [&](const auto& each) {
        return each.first.meets(window.offsets);
      }))
    return;
  // Later, the host may have written it already, which would then go unseen.
  if (window.forWriting() && !window.justReady) return;
  if (isStillWithinCall(storage)) {
    Fingerprint& print = watchOn(window).print;
    if (storage.array) print.adopt(watchOn(*storage.array).print, began);
    for (const WindowPtr& earlier : storage.retired) print.adopt(watchOn(*earlier).print, began);
  }
  if (window.forWriting())
    printOf(storage, window)
        .takeBlocks(allowanceFor(storage, window.early || hasStrays(storage, window)));
  else
    printOf(storage, window).take(allowanceFor(storage, window.early));
}

void lookAtReadWindow(Storage& storage, Window& window) {
  if (window.forWriting() || window.readyAt == 0) return;
  const auto difference = printOf(storage, window).compare(window.bounds(), kExact);
  countCoverage(window.host.bytes(), difference.comparedBytes);
  if (difference.found()) noteFindingIn(storage);
  if (difference.found() && !difference.unreadable && !watchOn(window).touched)
    tell(factOn(storage, window, FactKind::ReadWindowWritten, difference));
}

}  // namespace bufscope::agent
