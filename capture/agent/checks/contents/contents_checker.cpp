#include "capture/agent/checks/contents/contents_checker.h"

#include "capture/agent/checks/contents/area_watch.h"
#include "capture/agent/checks/contents/mapped_region_watch.h"
#include "capture/agent/checks/contents/storage_watch.h"
#include "capture/agent/checks/contents/strays.h"
#include "capture/agent/checks/contents/transfer_watch.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {
namespace {

/// On one queue, while the oldest is an upload whose source is watched.
constexpr std::size_t kMaxInFlightWatched = 1 << 16;

/// For a watch that ends early. What it has not found by now goes unjudged.
void lookOrCount(Command& command, wire::Limit why) {
  if (isHostSideWatched(command) && !lookAtHostSide(command)) noteUnjudged(why);
}

}  // namespace

void ContentsChecker::onExit() { tellCoverage(); }

void ContentsChecker::onBlindSpot(wire::Limit why) { noteUnjudged(why); }

void ContentsChecker::onSettle(Storage& storage, bool early, bool forSure) {
  forSure ? takeChecksums(storage, early) : leaveUnsettled(storage);
}

void ContentsChecker::beforeLastRelease(Storage& storage, std::uint32_t stack) {
  if (!storage.isWatched()) return;
  lookAtRetired(storage, isEarlyHandOver(stack));
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions)
    lookAtReadMappedRegion(storage, *mappedRegion);
}

void ContentsChecker::beforeUnmap(Storage& storage, MappedRegion& mappedRegion) {
  lookAtClosingMappedRegion(storage, mappedRegion);
}

void ContentsChecker::beforeUse(const Command& command, const Use& use, Range disturbed) {
  const Storage& storage = *use.storage;
  if (storage.isWatched()) watchUse(command, use, disturbed);
  if (storage.limit != wire::Limit::None &&
      (storage.hasHostMemory() || use.role == Use::Role::Maps ||
       (use.flags & CL_MEM_USE_HOST_PTR) != 0))
    noteUnjudged(storage.limit);
}

void ContentsChecker::beforeHostSide(Command& transfer) {
  noteHostSide(transfer);
  watchHostSide(transfer);
}

void ContentsChecker::afterEnqueue(Enqueue& enqueue) {
  const Command& command = *enqueue.command;
  if (!enqueue.call.succeeded()) return;
  if (command.mappedRegion) watchOn(*command.mappedRegion).touched = false;
  if (command.mappedRegion && command.action() == wire::Action::Unmap)
    passOnHashes(*command.uses.front().storage, *command.mappedRegion);
  if (command.hostDestination.isEmpty()) return;
  for (const StoragePtr& storage : arraysTouchedBy(command))
    noteTransferIntoArray(*storage, command);
}

void ContentsChecker::onMappedRegionOpened(Command& map) {
  Storage& storage = *map.uses.front().storage;
  lookAtHostSidesAt(map.mappedRegion->bounds());
  lookAtOverlaps(storage, *map.mappedRegion);
  // One of the launches that were not followed may be writing it still.
  if (!map.blocking && storage.launchesOutlasted == map.launchesBefore) watchHostSideOfMap(map);
}

void ContentsChecker::onComplete(Command& command, bool /*forSure*/) {
  if (isHostSideWatched(command)) lookAtHostSide(command);
}

void ContentsChecker::onAbandoned(Command& command, bool running, wire::Limit why) {
  if (running && why != wire::Limit::None) lookOrCount(command, why);
}

void ContentsChecker::onEnded(Command& command) { forgetHostSide(command); }

bool ContentsChecker::keepsInFlight(const Command& oldest, std::size_t count) {
  return count <= kMaxInFlightWatched && isHostSideWatched(oldest);
}

void ContentsChecker::onHostSideLoosened(Command& transfer, bool counts) {
  if (counts) lookOrCount(transfer, wire::Limit::ReachedByPointer);
  forgetHostSide(transfer);
}

void ContentsChecker::onHostStore(const HostStore& store) {
  using Place = HostStore::Place;
  if (store.place == Place::Array) noteStrayStore(*store.storage, store.touch);
  if (store.place == Place::MappedRegion) watchOn(*store.mappedRegion).touched = true;
  if (store.place == Place::PendingMappedRegion)
    watchOn(*store.mappedRegion).touchedInFlight = true;
  if (store.command != nullptr) forgetHostSide(*store.command);
}

void ContentsChecker::beforeAgentWrites(Range addresses) { lookAtHostSidesAt(addresses); }

void ContentsChecker::onMappedRegionCleared(MappedRegion& mappedRegion) {
  watchOn(mappedRegion).print.forget(mappedRegion.bounds());
}

}  // namespace bufscope::agent
