#include "capture/agent/watch/strays.h"

#include <algorithm>

#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;
using Entries = std::vector<MarkedRanges<Array::Stray>::Entry>;

wire::Fact factOn(const Storage& storage, FactKind kind, Range addresses, std::size_t bytes,
                  const Array::Stray& stray) {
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

/// Those that are sure to lie in `used`. A fingerprint knows only the block of a change.
Entries straysIn(const Array& array, Range used) {
  Entries found;
  for (const auto& [range, stray] : array.strays.entries()) {
    const Range part = range.shared(stray.stack != 0 ? used : array.print.blocksWithin(used));
    if (!part.isEmpty()) found.push_back({part, stray});
  }
  return found;
}

}  // namespace

void noteStrayChange(Storage& storage, const Fingerprint::Difference& difference) {
  auto& strays = storage.array->strays;
  const Range all = difference.changed.front().joined(difference.changed.back());
  Entries caught;
  for (const auto& entry : strays.entries())
    if (entry.mark.stack != 0 && entry.range.meets(all)) caught.push_back(entry);
  const Array::Stray stray{
      .since = difference.since, .until = wire::now(), .flags = storage.doubts()};
  for (const Range run : difference.changed) storage.array->addStray(run, stray);
  for (const auto& [range, mark] : caught) storage.array->addStray(range, mark);
  if (caught.empty())
    tell(factOn(storage, FactKind::HostAccess, all, difference.changedBytes, stray));
}

void noteStrayStore(Storage& storage, const Touch& touch) {
  Array& array = *storage.array;
  const Range range = touch.range.shared(array.bounds());
  const std::uint64_t now = wire::now();
  const Array::Stray stray{now, now, touch.stack, touch.bySystemCall ? wire::kBySystemCall : 0};
  const bool isNews = std::ranges::none_of(array.strays.entries(), [&](const auto& entry) {
    return entry.mark.stack == touch.stack && entry.mark.until >= array.handedBackAt;
  });
  array.addStray(range, stray);
  if (isNews) tell(factOn(storage, FactKind::HostAccess, range, range.size(), stray));
}

void noteTransferIntoArray(Storage& storage, const Command& transfer) {
  Array& array = *storage.array;
  const Rows& rows = transfer.hostDestination;
  array.strays.erase(array.print.blocksAround(rows.bounds()));
  if (!transfer.uses.empty() && transfer.uses.back().storage.get() == &storage) return;
  const std::uint64_t now = wire::now();
  const Range firstRow = Range{rows.begin, rows.begin + rows.rowBytes}.shared(array.bounds());
  if (array.print.rows().meets(firstRow))
    array.addStray(firstRow, {now, now, transfer.stack, wire::kByTransfer});
}

void judgeStrays(const Command& command, const Use& use) {
  Storage& storage = *use.storage;
  Array& array = *storage.array;
  array.handedBackAt = wire::now();
  const Range used = array.addressesOf(use.rows.bounds());
  if (use.role == Use::Role::Maps || use.role == Use::Role::Migrates || !array.strays.meets(used))
    return;
  if (use.replaces()) return array.strays.erase(array.print.blocksAround(used));
  // They may lie between the rows of a rectangle.
  const bool hasGaps = use.rows.bytes() != array.print.rows().placesOf(used).size();
  const Entries found = hasGaps ? Entries() : straysIn(array, used);
  if (found.empty()) return noteUnjudged(wire::Limit::ChangeNearUse);
  Range all;
  std::size_t bytes = 0;
  Array::Stray merged = found.front().mark;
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
        factOn(storage, FactKind::StrayBytesUsed, range, std::min(bytes, range.size()), stray);
    fact.command = command.id;
    tell(fact);
  }
  array.strays.erase(used);
}

void keepStrays(Storage& storage, const Window& window, std::span<const Range> unwritten) {
  Array& array = *storage.array;
  const Range mapped = array.addressesOf(window.offsets);
  if (!array.strays.meets(array.print.blocksAround(mapped))) return;
  std::uintptr_t next = mapped.begin;
  // A window that is not the array itself tells nothing of it.
  for (const Range run : window.bounds() == mapped ? unwritten : std::span<const Range>()) {
    if (window.host().meets(Range{next, run.begin}))
      array.strays.erase(array.print.blocksAround({next, run.begin}));
    next = run.end;
  }
  array.strays.erase(array.print.blocksAround({next, mapped.end}));
  for (auto& [range, stray] : array.strays.entries())
    if (range.meets(mapped)) stray.emptyMap = window.map;
}

}  // namespace bufscope::agent
