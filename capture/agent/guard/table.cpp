#include "capture/agent/guard/table.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "capture/agent/guard/arena.h"
#include "capture/agent/guard/exposed.h"
#include "capture/agent/guard/fallback.h"
#include "capture/agent/guard/pages.h"

namespace bufscope::agent::guard {
namespace {

/// More than an owner, or one of its ranges, or a lift, takes of the arena.
constexpr std::size_t kRoomForEach = 2048;

/// What an owner has been told of, for one kind of touch. Once it is full it stands for all memory:
/// a loop over a large array should not fault on every page.
class Told {
 public:
  bool isEmpty() const { return count_ == 0; }
  bool isFull() const { return count_ == ranges_.size(); }
  bool covers(Range range) const {
    return isFull() ||
           std::ranges::any_of(ranges(), [range](Range each) { return each.contains(range); });
  }
  void add(Range range) { ranges_[count_++] = range; }
  std::span<const Range> ranges() const { return {ranges_.data(), count_}; }

 private:
  std::array<Range, 16> ranges_;
  std::size_t count_ = 0;
};

using GuardedRanges = std::vector<GuardedRange, ArenaAllocator<GuardedRange>>;

struct Owner {
  std::uint64_t id = 0;
  GuardedRanges ranges;
  // Loads, then stores.
  std::array<Told, 2> opened;
  std::array<Told, 2> systemCalls;
};

struct Guard {
  Owner* owner;
  Allowed allowed;
  bool operator==(const Guard&) const = default;
};

struct Table {
  ArenaMap<std::uint64_t, Owner> owners;
  RangeIndex<Guard, ArenaAllocator> guards;
  ArenaMap<LiftId, GuardedRange> liftsById;
  RangeIndex<Allowed, ArenaAllocator> lifts;
  LiftId lastLift = 0;
  /// Where each guard and each lift begins and ends.
  std::multiset<std::uintptr_t, std::less<>, ArenaAllocator<std::uintptr_t>> edges;
};

Table& table() { return lasting<Table>(); }

Allowed neededFor(bool stores) { return stores ? Allowed::Everything : Allowed::Loads; }

Range pageAt(std::uintptr_t address) { return pagesMeeting({address, address + 1}); }

bool hasRoomFor(std::size_t entries) {
  if (!hasGivenUp() && !reserveRoom(entries * kRoomForEach)) fallBack(Limit::OutOfResources);
  return !hasGivenUp();
}

void addEdges(Range range) { table().edges.insert({range.begin, range.end}); }

void removeEdges(Range range) {
  auto& edges = table().edges;
  edges.erase(edges.find(range.begin));
  edges.erase(edges.find(range.end));
}

/// Shortens `pages` to where the next guard or lift begins or ends.
void stopAtEdge(Range& pages) {
  const auto edge = table().edges.upper_bound(pages.begin);
  if (edge != table().edges.end()) pages.end = std::min(pages.end, *edge);
}

void enter(Owner& owner, const GuardedRange& guarded) {
  table().guards.add(guarded.range, {&owner, guarded.allowed});
  addEdges(guarded.range);
  countNear(guarded.range, 1);
}

/// The caller must refresh the range, and only then stop counting it as near: a system call that
/// finds no guard near goes ahead at once.
void leave(Owner& owner, const GuardedRange& guarded) {
  table().guards.remove(guarded.range, {&owner, guarded.allowed});
  removeEdges(guarded.range);
}

Allowed allowedByLifts(std::uintptr_t address) {
  Allowed most = Allowed::Nothing;
  table().lifts.forEachMeeting(pageAt(address),
                               [&most](Range, Allowed lift) { most = std::max(most, lift); });
  return most;
}

/// For the first of `pages`, which are shortened to where that may change.
Allowed allowedBy(const Guard& guard, Range& pages) {
  const Range first = pageAt(pages.begin);
  Allowed allowed = guard.allowed;
  for (const bool stores : {false, true}) {
    const Told& opened = guard.owner->opened[stores];
    if (opened.covers(first)) allowed = std::max(allowed, neededFor(stores));
    if (opened.isFull()) continue;
    for (const Range page : opened.ranges())
      if (page.meets(pages)) pages.end = page == first ? page.end : page.begin;
  }
  return allowed;
}

Allowed allowedAt(Range& pages) {
  stopAtEdge(pages);
  Allowed allowed = Allowed::Everything;
  table().guards.forEachMeeting(pageAt(pages.begin), [&](Range, const Guard& guard) {
    allowed = std::min(allowed, allowedBy(guard, pages));
  });
  if (allowed != Allowed::Everything) allowed = std::max(allowed, allowedByLifts(pages.begin));
  if (allowed != Allowed::Everything) allowed = std::max(allowed, allowedForSystemCalls(pages));
  return allowed;
}

void apply(Range pages, Allowed allowed) {
  if (hasGivenUp()) return;
  const Protected outcome = protectPages(pages, allowed);
  if (outcome == Protected::Less) fallBack(Limit::SomeUnguarded);
  if (outcome == Protected::Stuck) fallBack(Limit::OutOfResources);
}

bool isLiftedThroughout(Range range, Allowed needed) {
  for (Range part = range; !part.isEmpty(); part = {part.end, range.end}) {
    if (allowedByLifts(part.begin) < needed) return false;
    stopAtEdge(part);
  }
  return true;
}

}  // namespace

void replaceGuards(std::uint64_t id, std::span<const GuardedRange> ranges) {
  if (!hasRoomFor(ranges.size() + 1)) return;
  // This is the only read of memory that may be guarded, so it comes before any change.
  GuardedRanges fresh;
  fresh.reserve(ranges.size());
  for (const GuardedRange& each : ranges)
    if (const Range pages = pagesInside(each.range);
        !pages.isEmpty() && each.allowed != Allowed::Everything)
      fresh.push_back({pages, each.allowed});

  if (fresh.empty() && !table().owners.contains(id)) return;
  Owner& owner = table().owners[id];
  owner.id = id;
  owner.systemCalls = {};
  if (fresh == owner.ranges && owner.opened[0].isEmpty() && owner.opened[1].isEmpty()) return;

  owner.opened = {};
  const GuardedRanges old = std::exchange(owner.ranges, std::move(fresh));
  for (const GuardedRange& each : old) leave(owner, each);
  for (const GuardedRange& each : owner.ranges) enter(owner, each);
  for (const GuardedRange& each : owner.ranges) refresh(each.range);
  for (const GuardedRange& each : old) {
    refresh(each.range);
    countNear(each.range, -1);
  }
  if (owner.ranges.empty()) table().owners.erase(id);
}

void cutGuards(Range range) {
  const Range cut = pagesMeeting(range);
  for (;;) {
    Owner* owner = nullptr;
    GuardedRange whole;
    table().guards.forEachMeeting(cut, [&](Range pages, const Guard& guard) {
      owner = guard.owner;
      whole = {pages, guard.allowed};
    });
    if (owner == nullptr || !hasRoomFor(owner->ranges.size() + 1)) return;

    owner->ranges.erase(std::ranges::find(owner->ranges, whole));
    leave(*owner, whole);
    for (const Range rest : {Range{whole.range.begin, cut.begin}, Range{cut.end, whole.range.end}})
      if (!rest.isEmpty())
        enter(*owner, owner->ranges.emplace_back(GuardedRange{rest, whole.allowed}));
    refresh(whole.range.shared(cut));
    countNear(whole.range, -1);
    if (const std::uint64_t id = owner->id; owner->ranges.empty()) table().owners.erase(id);
  }
}

void dropAllGuards() {
  restoreAllPages();
  for (auto& [id, owner] : table().owners) {
    for (const GuardedRange& each : owner.ranges) {
      leave(owner, each);
      countNear(each.range, -1);
    }
  }
  table().owners.clear();
}

LiftId addLift(Range range, Allowed allowed) {
  const Range pages = pagesMeeting(range);
  if (pages.isEmpty() || !hasRoomFor(1)) return 0;
  table().liftsById[++table().lastLift] = {pages, allowed};
  table().lifts.add(pages, allowed);
  addEdges(pages);
  if (isNearGuard(pages)) refresh(pages);
  return table().lastLift;
}

void removeLift(LiftId lift) {
  const auto found = table().liftsById.find(lift);
  if (found == table().liftsById.end()) return;
  const auto [pages, allowed] = found->second;
  table().liftsById.erase(found);
  table().lifts.remove(pages, allowed);
  removeEdges(pages);
  if (isNearGuard(pages)) refresh(pages);
}

void refresh(Range range) {
  const Range pages = pagesMeeting(range);
  GuardedRange alike{{pages.begin, pages.begin}};
  for (Range part = pages; !part.isEmpty(); part = {part.end, pages.end}) {
    const Allowed allowed = allowedAt(part);
    if (allowed != alike.allowed) {
      apply(alike.range, alike.allowed);
      alike = {part, allowed};
    }
    alike.range.end = part.end;
  }
  apply(alike.range, alike.allowed);
}

std::optional<std::uint64_t> claimFault(std::uintptr_t address, bool stores) {
  if (hasGivenUp() || allowedByLifts(address) >= neededFor(stores)) return std::nullopt;
  const Range page = pageAt(address);
  Owner* found = nullptr;
  table().guards.forEachMeeting(page, [&](Range, const Guard& guard) {
    Range first = page;
    if (found == nullptr && allowedBy(guard, first) < neededFor(stores)) found = guard.owner;
  });
  if (found == nullptr) return std::nullopt;
  found->opened[stores].add(page);
  if (found->opened[stores].isFull())
    for (const GuardedRange& each : found->ranges) refresh(each.range);
  return found->id;
}

void openPage(std::uintptr_t address, bool stores) {
  while (claimFault(address, stores)) {
  }
  refresh(pageAt(address));
}

std::optional<std::uint64_t> claimSystemCall(Range range, bool stores) {
  if (hasGivenUp()) return std::nullopt;
  Owner* found = nullptr;
  table().guards.forEachMeeting(range, [&](Range pages, const Guard& guard) {
    if (found == nullptr && guard.allowed < neededFor(stores) &&
        !guard.owner->systemCalls[stores].covers(range) &&
        !isLiftedThroughout(pages.shared(range), neededFor(stores)))
      found = guard.owner;
  });
  if (found == nullptr) return std::nullopt;
  found->systemCalls[stores].add(range);
  return found->id;
}

}  // namespace bufscope::agent::guard
