#include "capture/agent/checks/contents/transfer_watch.h"

#include <algorithm>
#include <optional>

#include "capture/agent/base/locks.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/hashing/checksum.h"
#include "capture/agent/memory/freed_memory.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/record/channel.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

/// On a command whose host side has one.
struct HostPrint : std::optional<Checksum> {};
struct WatchedSides : RangeIndex<Command*> {};

void watch(Command& command, const Rows& rows) {
  Checksum& print = command.attached.get<HostPrint>().emplace(rows);
  // The driver is free to read it at any time, so only a faulty program takes it away.
  print.setStaysMapped(areFreesSeen() && !command.mappedRegion && !command.staged);
  print.take(allowance(command.early));
  immortal<WatchedSides>().add(rows.bounds(), &command);
}

Checksum* hostPrintOf(const Command& command) {
  auto* print = command.attached.find<HostPrint>();
  return print != nullptr && *print ? &**print : nullptr;
}

/// Whether nothing but the host can change it, as things stand. `command` itself is counted in.
bool isQuiet(const Command& command, Range range) {
  if (isIncoming(range)) return false;
  return std::ranges::all_of(storagesAt(range), [&](const StoragePtr& storage) {
    if (!storage->isWatched()) return false;
    const auto& counts = storage->disturbances.counts();
    if (counts.empty() || (storage->shadowed && !storage->array)) return true;
    const Use* own = command.uses.empty() ? nullptr : &command.uses.back();
    return own != nullptr && own->storage == storage &&
           (own->withOwnArray || command.mappedRegion) && counts.size() == 1 &&
           counts.front() == std::pair(own->disturbs, std::size_t{1});
  });
}

}  // namespace

void watchHostSide(Command& transfer) {
  lookAtHostSidesAt(transfer.hostDestination.bounds());
  const Rows& rows = transfer.hostSide();
  if (transfer.blocking) return;
  if (transfer.hostSideIsLoose) {
    if (!isSharedAllocation(rows.bounds())) noteUnjudged(wire::Limit::ReachedByPointer);
    return;
  }
  // A real driver writes a destination whenever it likes, but a staged one changes only at the end.
  if ((!transfer.hostSource.isEmpty() || transfer.staged) && isQuiet(transfer, rows.bounds()))
    watch(transfer, rows);
}

bool isHostSideWatched(const Command& command) { return hostPrintOf(command) != nullptr; }

void watchHostSideOfMap(Command& map) {
  const Storage& storage = *map.uses.front().storage;
  if ((storage.shadowed || storage.writers == 0) && isQuiet(map, map.mappedRegion->bounds()))
    watch(map, map.mappedRegion->host);
}

bool lookAtHostSide(Command& command) {
  checkFrame(command);
  Checksum* print = hostPrintOf(command);
  if (print == nullptr) return false;
  const Range bounds = print->bounds();
  const auto difference = print->compare(bounds, kExact);
  countCoverage(print->rows().bytes(), difference.comparedBytes);
  forgetHostSide(command);
  if (difference.unreadable && !command.mappedRegion)
    noteFreed(command, wire::HowFreed::Unreadable);
  if (!difference.found() || difference.unreadable) return false;
  // A driver that copies writes a mapped region itself.
  const bool driversOwn = command.mappedRegion && !command.uses.front().storage->shadowed;
  const Range changed = difference.changed.front().joined(difference.changed.back());
  tell({.kind = wire::FactKind::InFlight,
        .flags = wire::kStores | (driversOwn ? wire::kIfAliased : 0),
        .command = command.id,
        .offset = changed.begin - bounds.begin,
        .size = changed.size(),
        .bytes = difference.changedBytes,
        .since = difference.since,
        .until = wire::now()});
  return true;
}

void forgetHostSide(Command& command) {
  const Checksum* print = hostPrintOf(command);
  if (print == nullptr) return;
  immortal<WatchedSides>().remove(print->bounds(), &command);
  command.attached.get<HostPrint>().reset();
}

void lookAtHostSidesAt(Range range) {
  std::vector<Command*> found;
  immortal<WatchedSides>().forEachMeeting(
      range, [&found](Range, Command* each) { found.push_back(each); });
  for (Command* command : found) lookAtHostSide(*command);
}

}  // namespace bufscope::agent
