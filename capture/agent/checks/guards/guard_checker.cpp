#include "capture/agent/checks/guards/guard_checker.h"

#include <unistd.h>

#include "capture/agent/base/marked_ranges.h"
#include "capture/agent/checks/guards/touches.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {
namespace {

/// On a transfer.
struct Lifts : std::vector<LiftId> {};

void remarkIfUnguarded(Range range, bool onStack) {
  static constinit bool remarked = false;
  static const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const bool hasWholePage = (range.begin + page - 1) / page < range.end / page;
  if ((hasWholePage && !onStack) || std::exchange(remarked, true)) return;
  RecordBuilder record;
  record.setText(
      "Some host memory is on a stack or holds no whole page, and cannot be guarded. Loads from it "
      "are not seen, and stores only by checksums.");
  record.emit(wire::Kind::Remark);
}

/// Makes its guards what its state calls for.
void guardStorage(Storage& storage) {
  if (!(storage.shadowed || storage.isSvm) || !storage.hasHostMemory()) return;
  // SVM has no private copy, so the driver must be able to get at it.
  if (storage.isSvm && storage.uses > 0) return dropGuards(storage.id);
  // The array is the program's again after the release, but an old map pointer never is.
  if (!storage.watchable || (storage.array && !storage.isWatched())) return dropGuards(storage.id);
  if (storage.array) remarkIfUnguarded(storage.array->bounds(), storage.frame.has_value());
  MarkedRanges<Allowed> marked(SIZE_MAX);
  if (storage.array) {
    marked.set(storage.array->bounds(), Allowed::Loads);
    for (const auto& [range, write] : deviceWritesIn(*storage.array).entries())
      if (write.certain || write.readback) marked.set(range, Allowed::Nothing);
  }
  const auto rangeOf = [](const MappedRegion& mappedRegion) {
    return mappedRegion.pages ? mappedRegion.pages->whole() : mappedRegion.bounds();
  };
  for (const MappedRegionPtr& mappedRegion : storage.retired)
    marked.set(rangeOf(*mappedRegion), Allowed::Nothing);
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions) {
    if (mappedRegion->readyAt != 0) marked.set(rangeOf(*mappedRegion), Allowed::Loads);
    if (mappedRegion->readyAt == 0 && mappedRegion->pages)
      marked.set(rangeOf(*mappedRegion), Allowed::Nothing);
  }
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions)
    if (mappedRegion->readyAt != 0 && mappedRegion->forWriting())
      marked.erase(rangeOf(*mappedRegion));

  std::vector<GuardedRange> ranges;
  for (const auto& [range, allowed] : marked.entries()) ranges.push_back({range, allowed});
  setGuards(storage.id, ranges);
}

/// Lets the driver at a transfer's host side, and keeps the host from it.
void guardHostSide(Command& transfer) {
  const Range source = transfer.hostSource.bounds();
  const Range destination = transfer.hostDestination.bounds();
  if (!source.isEmpty())
    transfer.attached.get<Lifts>().push_back(liftGuards(source, Allowed::Loads));
  if (!destination.isEmpty() && !transfer.staged)
    transfer.attached.get<Lifts>().push_back(liftGuards(destination, Allowed::Everything));
  if (transfer.blocking || transfer.hostSideIsLoose) return;
  const GuardedRange guarded = transfer.staged ? GuardedRange{destination, Allowed::Nothing}
                                               : GuardedRange{source, Allowed::Loads};
  if (guarded.range.isEmpty()) return;
  if (transfer.staged) remarkIfUnguarded(destination, transfer.frame.has_value());
  setGuards(transfer.id, {&guarded, 1});
}

void unguardHostSide(Command& transfer) {
  if (!transfer.hostSideIsListed) return;
  dropGuards(transfer.id);
  for (const LiftId lift : std::exchange(transfer.attached.get<Lifts>(), {})) endLift(lift);
}

/// The device's copy is about to get bytes that the array lacks.
void noteDeviceWrite(const Command& command, const Use& use) {
  Array* array = use.storage->array.get();
  if (array == nullptr || !use.writes() || use.withOwnArray) return;
  const Range addresses = array->addressesOf(use.rows.bounds());
  const bool certain =
      use.role == Use::Role::Writes && use.rows.bytes() == array->host.placesOf(addresses).size();
  if (certain || use.readback)
    deviceWritesIn(*array).add(addresses, {command.id, certain, use.readback});
  else if (use.storage->shadowed && use.storage->watchable)
    noteUnjudged(wire::Limit::LoadsNotCompared);
}

/// A command that may bring the array up to date is known complete.
void noteArrayRefreshed(const Command& command, const Use& use) {
  Array* array = use.storage->array.get();
  if (array == nullptr || (use.role != Use::Role::Maps && !use.withOwnArray)) return;
  deviceWritesIn(*array).eraseIf(array->addressesOf(use.rows.bounds()),
                                 [&](const auto& write) { return write.command < command.id; });
}

void noteNothingWritten(const Command& command, const Use& use) {
  if (Array* array = use.storage->array.get())
    deviceWritesIn(*array).eraseIf(array->bounds(),
                                   [&](const auto& write) { return write.command == command.id; });
}

}  // namespace

GuardChecker::GuardChecker() { setTouchListener(judgeTouch); }

void GuardChecker::onStorageChanged(Storage& storage) { guardStorage(storage); }

void GuardChecker::onStorageGone(Storage& storage) { dropGuards(storage.id); }

void GuardChecker::beforeUse(const Command& command, const Use& use, Range /*disturbed*/) {
  // An unknown function may bring the array up to date.
  if (const Array* array = use.storage->array.get();
      array != nullptr && command.api == wire::Api::Opaque)
    deviceWritesIn(*array).erase(array->bounds());
}

void GuardChecker::beforeEnqueue(Enqueue& enqueue) {
  Command& command = *enqueue.command;
  for (const Use& use : command.uses) noteDeviceWrite(command, use);
  guardHostSide(command);
  for (const Use& use : command.uses) guardStorage(*use.storage);
}

void GuardChecker::afterEnqueue(Enqueue& enqueue) {
  const Command& command = *enqueue.command;
  if (!enqueue.call.succeeded() || !command.hostDestination.isEmpty()) return;
  for (const StoragePtr& storage : arraysTouchedBy(command)) noteLoadByTransfer(*storage, command);
}

void GuardChecker::onComplete(Command& command, bool /*forSure*/) {
  unguardHostSide(command);
  for (const Use& use : command.uses) noteArrayRefreshed(command, use);
}

void GuardChecker::onAbandoned(Command& command, bool /*running*/, wire::Limit /*why*/) {
  unguardHostSide(command);
  for (const Use& use : command.uses) noteNothingWritten(command, use);
}

void GuardChecker::onHostSideLoosened(Command& transfer, bool /*counts*/) {
  dropGuards(transfer.id);
}

void GuardChecker::onKernelWrote(Storage& storage, Range addresses, std::uint64_t launch) {
  deviceWritesIn(*storage.array).add(addresses, {launch, true});
}

void GuardChecker::onReadback(Readback& readback) { judgeLoads(readback); }

}  // namespace bufscope::agent
