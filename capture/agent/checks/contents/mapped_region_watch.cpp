#include "capture/agent/checks/contents/mapped_region_watch.h"

#include <algorithm>

#include "capture/agent/checks/contents/area_watch.h"
#include "capture/agent/checks/contents/strays.h"
#include "capture/agent/checks/contents/transfer_watch.h"
#include "capture/agent/memory/mapped_regions.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/transfers.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;

bool hasStrays(const Storage& storage, const MappedRegion& mappedRegion) {
  return storage.array &&
         hasStraysAt(*storage.array, storage.array->addressesOf(mappedRegion.offsets));
}

void tellUnwritten(Storage& storage, const MappedRegion& mappedRegion,
                   std::span<const Range> unwritten, std::uint64_t flags, std::uint64_t closedAt) {
  if (!mappedRegion.invalidates() || unwritten.empty()) return;
  wire::Fact fact = factAt(storage, mappedRegion, FactKind::MappedRegionUnwritten,
                           std::ranges::max(unwritten, {}, &Range::size));
  fact.flags = flags | (hasStrays(storage, mappedRegion) ? wire::kFilledBefore : 0);
  fact.since = mappedRegion.readyAt != 0 ? mappedRegion.usableAt : closedAt;
  fact.until = closedAt;
  tell(fact);
  if ((flags & (wire::kWhole | wire::kSampled)) == wire::kWhole) noteFindingIn(storage);
}

void lookAtWriteMappedRegion(Storage& storage, MappedRegion& mappedRegion, bool changedInFlight) {
  const std::uint64_t closedAt = watchOn(mappedRegion).closedAt;
  std::vector<Range> unwritten;
  if (watchOn(mappedRegion).filledByTransfer || changedInFlight) {
    watchOn(mappedRegion).print.forget(mappedRegion.bounds());
  } else if (mappedRegion.readyAt == 0) {
    unwritten.push_back(mappedRegion.bounds());
    tellUnwritten(storage, mappedRegion, unwritten, wire::kWhole | wire::kNeverAwaited, closedAt);
  } else {
    const auto difference = printOf(storage, mappedRegion).compare(mappedRegion.bounds(), kExact);
    countCoverage(mappedRegion.host.bytes(), difference.comparedBytes);
    const std::uint64_t sampled =
        difference.comparedBytes < mappedRegion.host.bytes() ? wire::kSampled : 0;
    if (difference.found()) {
      wire::Fact fact = factOn(storage, mappedRegion, FactKind::HostAccess, difference);
      fact.flags |= wire::kWhileMapped | (difference.same.empty() ? wire::kWhole : 0) | sampled;
      fact.since = mappedRegion.usableAt;
      fact.until = closedAt;
      tell(fact);
    }
    unwritten = difference.same;
    tellUnwritten(storage, mappedRegion, unwritten,
                  (difference.found() ? 0 : wire::kWhole) | sampled, closedAt);
  }
  if (storage.array) keepStrays(storage, mappedRegion, unwritten);
}

}  // namespace

wire::Fact factOn(const Storage& storage, const MappedRegion& mappedRegion, FactKind kind,
                  const Checksum::Difference& difference) {
  wire::Fact fact = factAt(storage, mappedRegion, kind,
                           difference.changed.front().joined(difference.changed.back()));
  fact.flags = wire::kStores;
  fact.bytes = difference.changedBytes;
  fact.since = difference.since;
  return fact;
}

void lookAtOverlaps(Storage& storage, MappedRegion& opened) {
  for (const MappedRegionPtr& other : storage.mappedRegions) {
    if (other.get() == &opened || !other->bounds().meets(opened.bounds()) ||
        (!other->forWriting() && !opened.forWriting()))
      continue;
    // Either may be written through the other.
    lookAtReadMappedRegion(storage, *other);
    for (MappedRegion* each : {other.get(), &opened}) {
      watchOn(*each).filledByTransfer = true;
      watchOn(*each).print.forget(each->bounds());
    }
  }
}

void lookAtClosingMappedRegion(Storage& storage, MappedRegion& mappedRegion) {
  const CommandPtr map = mappedRegion.mapCommand.lock();
  const bool changedInFlight =
      (map && lookAtHostSide(*map)) || watchOn(mappedRegion).touchedInFlight;
  if (!storage.array) lookAtHostSidesAt(mappedRegion.bounds());
  if (!storage.isWatched()) return;
  watchOn(mappedRegion).closedAt = wire::now();
  if (mappedRegion.forWriting())
    lookAtWriteMappedRegion(storage, mappedRegion, changedInFlight);
  else
    lookAtReadMappedRegion(storage, mappedRegion);
}

void passOnHashes(const Storage& storage, const MappedRegion& unmapped) {
  const AreaWatch& watch = watchOn(unmapped);
  if (storage.array && watch.closedAt != 0 && isStillWithinCall(storage))
    watchOn(*storage.array).print.adopt(watch.print, watch.closedAt);
}

void settleMappedRegion(Storage& storage, MappedRegion& mappedRegion, std::uint64_t began) {
  if (mappedRegion.readyAt == 0 || mappedRegion.closing || watchOn(mappedRegion).filledByTransfer ||
      isIncoming(mappedRegion.bounds()))
    return;
  if (!storage.shadowed && std::ranges::any_of(storage.writes.counts(), [&](const auto& each) {
        return each.first.meets(mappedRegion.offsets);
      }))
    return;
  // Later, the host may have written it already, which would then go unseen.
  if (mappedRegion.forWriting() && !mappedRegion.justReady) return;
  if (isStillWithinCall(storage)) {
    Checksum& print = watchOn(mappedRegion).print;
    if (storage.array) print.adopt(watchOn(*storage.array).print, began);
    for (const MappedRegionPtr& earlier : storage.retired)
      print.adopt(watchOn(*earlier).print, began);
  }
  if (mappedRegion.forWriting())
    printOf(storage, mappedRegion)
        .takeBlocks(allowanceFor(storage, mappedRegion.early || hasStrays(storage, mappedRegion)));
  else
    printOf(storage, mappedRegion).take(allowanceFor(storage, mappedRegion.early));
}

void lookAtReadMappedRegion(Storage& storage, MappedRegion& mappedRegion) {
  if (mappedRegion.forWriting() || mappedRegion.readyAt == 0) return;
  const auto difference = printOf(storage, mappedRegion).compare(mappedRegion.bounds(), kExact);
  countCoverage(mappedRegion.host.bytes(), difference.comparedBytes);
  if (difference.found()) noteFindingIn(storage);
  if (difference.found() && !difference.unreadable && !watchOn(mappedRegion).touched)
    tell(factOn(storage, mappedRegion, FactKind::ReadMappingWritten, difference));
}

}  // namespace bufscope::agent
