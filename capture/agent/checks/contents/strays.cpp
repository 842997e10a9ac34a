#include "capture/agent/checks/contents/strays.h"

#include <algorithm>

#include "capture/agent/base/marked_ranges.h"
#include "capture/agent/checks/contents/area_watch.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;

/// Written by the host outside any mapped region, and not yet made good.
struct Stray {
  std::uint64_t since = 0;
  std::uint64_t until = 0;
  std::uint32_t stack = 0;
  std::uint64_t flags = 0;
  std::uint64_t emptyMap = 0;
};

/// An array's, by address.
struct Strays : MarkedRanges<Stray> {
  void add(Range range, const Stray& stray) {
    if (!set(range, stray)) noteUnjudged(wire::Limit::ChangedRanges);
  }

  std::uint64_t handedBackAt = 0;  ///< When a command last used the array.
};
using Entries = std::vector<Strays::Entry>;

Strays& straysOf(const Array& array) { return array.attached.get<Strays>(); }

wire::Fact strayFact(const Storage& storage, FactKind kind, Range addresses, std::size_t bytes,
                     const Stray& stray) {
  return {.kind = kind,
          .flags = wire::kStores | stray.flags,
          .memory = toWord(storage.handle),
          .other = stray.emptyMap,
          .offset = addresses.begin - storage.array->bounds().begin,
          .size = addresses.size(),
          .bytes = bytes,
          .since = stray.since,
          .until = stray.until,
          .stack = stray.stack};
}

/// Those that are sure to lie in `used`. A checksum knows only the block of a change.
Entries straysIn(const Array& array, Range used) {
  Entries found;
  for (const auto& [range, stray] : straysOf(array).entries()) {
    const Range part =
        range.shared(stray.stack != 0 ? used : watchOn(array).print.blocksWithin(used));
    if (!part.isEmpty()) found.push_back({part, stray});
  }
  return found;
}

}  // namespace

void noteStrayChange(Storage& storage, const Checksum::Difference& difference) {
  auto& strays = straysOf(*storage.array);
  const Range all = difference.changed.front().joined(difference.changed.back());
  Entries caught;
  for (const auto& entry : strays.entries())
    if (entry.mark.stack != 0 && entry.range.meets(all)) caught.push_back(entry);
  const Stray stray{.since = difference.since, .until = wire::now(), .flags = doubtsAbout(storage)};
  for (const Range run : difference.changed) strays.add(run, stray);
  for (const auto& [range, mark] : caught) strays.add(range, mark);
  if (caught.empty())
    tell(strayFact(storage, FactKind::HostAccess, all, difference.changedBytes, stray));
}

void noteStrayStore(Storage& storage, const Touch& touch) {
  Array& array = *storage.array;
  const Range range = touch.range.shared(array.bounds());
  const std::uint64_t now = wire::now();
  const Stray stray{now, now, touch.stack, touch.bySystemCall ? wire::kBySystemCall : 0};
  const bool isNews = std::ranges::none_of(straysOf(array).entries(), [&](const auto& entry) {
    return entry.mark.stack == touch.stack && entry.mark.until >= straysOf(array).handedBackAt;
  });
  straysOf(array).add(range, stray);
  if (isNews) tell(strayFact(storage, FactKind::HostAccess, range, range.size(), stray));
}

void noteTransferIntoArray(Storage& storage, const Command& transfer) {
  Array& array = *storage.array;
  const Rows& rows = transfer.hostDestination;
  straysOf(array).erase(watchOn(array).print.blocksAround(rows.bounds()));
  if (!transfer.uses.empty() && transfer.uses.back().storage.get() == &storage) return;
  const std::uint64_t now = wire::now();
  const Range firstRow = Range{rows.begin, rows.begin + rows.rowBytes}.shared(array.bounds());
  if (array.host.meets(firstRow))
    straysOf(array).add(firstRow, {now, now, transfer.stack, wire::kByTransfer});
}

bool hasStraysAt(const Array& array, Range addresses) { return straysOf(array).meets(addresses); }

void judgeStrays(const Command& command, const Use& use) {
  Storage& storage = *use.storage;
  Array& array = *storage.array;
  straysOf(array).handedBackAt = wire::now();
  const Range used = array.addressesOf(use.rows.bounds());
  if (use.role == Use::Role::Maps || use.role == Use::Role::Migrates ||
      !straysOf(array).meets(used))
    return;
  if (use.replaces()) return straysOf(array).erase(watchOn(array).print.blocksAround(used));
  // They may lie between the rows of a rectangle.
  const bool hasGaps = use.rows.bytes() != array.host.placesOf(used).size();
  const Entries found = hasGaps ? Entries() : straysIn(array, used);
  if (found.empty()) return noteUnjudged(wire::Limit::ChangeNearUse);
  Range all;
  std::size_t bytes = 0;
  Stray merged = found.front().mark;
  Entries caught;  // Each line that stores gets its own finding.
  for (const auto& entry : found) {
    all = all.joined(entry.range);
    bytes += entry.range.size();
    merged.since = std::min(merged.since, entry.mark.since);
    merged.until = std::max(merged.until, entry.mark.until);
    const auto hasItsStack = [&](const auto& each) { return each.mark.stack == entry.mark.stack; };
    if (entry.mark.stack != 0 && std::ranges::none_of(caught, hasItsStack)) caught.push_back(entry);
  }
  if (caught.empty()) caught.push_back({all, merged});
  for (const auto& [range, stray] : caught) {
    wire::Fact fact =
        strayFact(storage, FactKind::StrayBytesUsed, range, std::min(bytes, range.size()), stray);
    fact.command = command.id;
    tell(fact);
  }
  straysOf(array).erase(used);
}

void keepStrays(Storage& storage, const MappedRegion& mappedRegion,
                std::span<const Range> unwritten) {
  Array& array = *storage.array;
  const Range mapped = array.addressesOf(mappedRegion.offsets);
  if (!straysOf(array).meets(watchOn(array).print.blocksAround(mapped))) return;
  std::uintptr_t next = mapped.begin;
  // A mapped region that is not the array itself tells nothing of it.
  for (const Range run : mappedRegion.bounds() == mapped ? unwritten : std::span<const Range>()) {
    if (mappedRegion.host.meets(Range{next, run.begin}))
      straysOf(array).erase(watchOn(array).print.blocksAround({next, run.begin}));
    next = run.end;
  }
  straysOf(array).erase(watchOn(array).print.blocksAround({next, mapped.end}));
  for (auto& [range, stray] : straysOf(array).entries())
    if (range.meets(mapped)) stray.emptyMap = mappedRegion.map;
}

}  // namespace bufscope::agent
