#include "capture/agent/watch/transfer_watch.h"

#include <algorithm>

#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/follow/shared_memory.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/settings.h"
#include "capture/agent/watch/freed_memory.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

struct HostSides {
  RangeIndex<Command*> sources;
  RangeIndex<Command*> destinations;
  RangeIndex<Command*> watched;  ///< Those with a fingerprint.
};

void watch(Command& command, const Rows& rows) {
  if (!checksContents()) return;
  command.hostPrint = std::make_unique<Fingerprint>(rows);
  command.hostPrint->take(allowance(command.early));
  immortal<HostSides>().watched.add(rows.bounds(), &command);
}

/// Whether nothing but the host can change it, as things stand. `command` itself is counted in.
bool isQuiet(const Command& command, Range range) {
  if (isIncoming(range)) return false;
  return std::ranges::all_of(storagesAt(range), [&](const StoragePtr& storage) {
    if (!storage->isWatched()) return false;
    const auto& counts = storage->disturbances.counts();
    if (counts.empty() || (storage->emulated && !storage->array)) return true;
    const Use* own = command.uses.empty() ? nullptr : &command.uses.back();
    return own != nullptr && own->storage == storage && (own->withOwnArray || command.window) &&
           counts.size() == 1 && counts.front() == std::pair(own->disturbs, std::size_t{1});
  });
}

}  // namespace

void beginHostSide(Command& transfer) {
  const Range source = transfer.hostSource.bounds();
  const Range destination = transfer.hostDestination.bounds();
  if (source.isEmpty() && destination.isEmpty()) return;
  lookAtHostSidesAt(destination);
  const Rows& rows = source.isEmpty() ? transfer.hostDestination : transfer.hostSource;
  if (!transfer.blocking && !transfer.hostSideIsLoose) {
    // A real driver writes a destination whenever it likes, but the emulation only at the end.
    if ((!source.isEmpty() || transfer.delivery) && isQuiet(transfer, rows.bounds()))
      watch(transfer, rows);
    transfer.frame = frameHolding(rows.begin, transfer.stack);
  } else if (!transfer.blocking && checksContents() && !isSharedAllocation(rows.bounds())) {
    noteUnjudged(wire::Limit::ReachedByPointer);
  }
  HostSides& sides = immortal<HostSides>();
  sides.sources.add(source, &transfer);
  sides.destinations.add(destination, &transfer);
  expectFree(rows.begin);
  transfer.hostSideIsListed = true;
}

void beginHostSideOfMap(Command& map) {
  const Storage& storage = *map.uses.front().storage;
  if ((storage.emulated || storage.writers == 0) && isQuiet(map, map.window->bounds()))
    watch(map, map.window->host());
}

bool lookAtHostSide(Command& command) {
  if (command.frame && isLeft(*command.frame)) noteFreed(command, wire::HowFreed::FrameLeft);
  if (!command.hostPrint) return false;
  const Range bounds = command.hostPrint->bounds();
  const auto difference = command.hostPrint->compare(bounds, kExact);
  countCoverage(command.hostPrint->rows().bytes(), difference.comparedBytes);
  forgetHostSide(command);
  if (difference.unreadable && !command.window) noteFreed(command, wire::HowFreed::Unreadable);
  if (!difference.found() || difference.unreadable) return false;
  // A driver that copies writes a map's window itself.
  const bool driversOwn = command.window && !command.uses.front().storage->emulated;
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
  if (!command.hostPrint) return;
  immortal<HostSides>().watched.remove(command.hostPrint->bounds(), &command);
  command.hostPrint = nullptr;
}

void loosenHostSide(Command& transfer, bool counts) {
  if (counts && transfer.hostPrint && !lookAtHostSide(transfer))
    noteUnjudged(wire::Limit::ReachedByPointer);
  transfer.hostSideIsLoose = true;
  forgetHostSide(transfer);
  dropGuards(transfer.id);
}

void endHostSide(Command& command) {
  forgetHostSide(command);
  if (!std::exchange(command.hostSideIsListed, false)) return;
  HostSides& sides = immortal<HostSides>();
  sides.sources.remove(command.hostSource.bounds(), &command);
  sides.destinations.remove(command.hostDestination.bounds(), &command);
  stopExpectingFree(command.hostSource.isEmpty() ? command.hostDestination.begin
                                                 : command.hostSource.begin);
}

void lookAtHostSidesAt(Range range) {
  std::vector<Command*> found;
  immortal<HostSides>().watched.forEachMeeting(
      range, [&found](Range, Command* each) { found.push_back(each); });
  for (Command* command : found) lookAtHostSide(*command);
}

std::vector<Command*> transfersAt(Range range) {
  std::vector<Command*> found;
  const HostSides& sides = immortal<HostSides>();
  for (const auto* index : {&sides.sources, &sides.destinations})
    index->forEachMeeting(range, [&found](Range, Command* each) { found.push_back(each); });
  return found;
}

bool isIncoming(Range range) { return immortal<HostSides>().destinations.meets(range); }

void addIncoming(Range within, std::vector<Range>& ranges) {
  immortal<HostSides>().destinations.forEachMeeting(within, [&ranges](Range range, Command*) {
    if (ranges.empty() || ranges.back() != range) ranges.push_back(range);
  });
}

}  // namespace bufscope::agent
