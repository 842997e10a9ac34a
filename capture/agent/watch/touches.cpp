#include "capture/agent/watch/touches.h"

#include <algorithm>

#include <unistd.h>

#include "capture/agent/emulate/deliveries.h"
#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/record/record_builder.h"
#include "capture/agent/settings.h"
#include "capture/agent/watch/readbacks.h"
#include "capture/agent/watch/safe_copy.h"
#include "capture/agent/watch/strays.h"
#include "capture/agent/watch/transfer_watch.h"
#include "capture/agent/watch/window_watch.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;

/// Of a system call's range, how much is compared with the device's copy.
constexpr std::size_t kMostCompared = 4096;
constexpr std::size_t kMostLoadsKept = 64;

wire::Fact factOn(FactKind kind, const Touch& touch, Range within) {
  const Range range = touch.range.shared(within);
  const std::uint64_t now = wire::now();
  return {
      .kind = kind,
      .flags = (touch.stores ? wire::kStores : 0) | (touch.bySystemCall ? wire::kBySystemCall : 0),
      .offset = range.begin - within.begin,
      .size = range.size(),
      .bytes = range.size(),
      .since = now,
      .until = now,
      .stack = touch.stack};
}

/// `transfer` is the command that loads, if one does.
void noteLoad(Storage& storage, const Touch& touch, const Command* transfer = nullptr) {
  Array& array = *storage.array;
  for (const auto& [range, write] : array.deviceWrites.entries()) {
    if (!range.meets(touch.range) || (!write.certain && !write.readback) ||
        (transfer != nullptr && write.command >= transfer->id))
      continue;
    Touch part = touch;
    part.range = range.shared(touch.range);
    part.range.end = std::min(part.range.end, part.range.begin + kMostCompared);
    wire::Fact fact = factOn(FactKind::StaleLoad, part, array.bounds());
    fact.memory = toWord(storage.handle);
    fact.command = write.command;
    if (transfer != nullptr) fact.flags |= wire::kByTransfer;
    if (write.certain) return tell(fact);

    Readback& readback = *write.readback;
    std::vector<char> seen(part.range.size());
    const LiftId lift = liftGuards(part.range, Allowed::Loads);
    const bool read = copySafely(seen.data(), part.range);
    endLift(lift);
    if (read && readback.loads.size() < kMostLoadsKept)
      readback.loads.push_back({fact, std::move(seen)});
    else
      noteUnjudged(wire::Limit::LoadsNotCompared);
    if (readback.finished) judgeLoads(readback);
  }
}

/// Whether the touch is the business of an open window.
bool touchWindows(Storage& storage, const Touch& touch) {
  Window* pending = nullptr;
  Window* forReading = nullptr;
  for (const WindowPtr& window : storage.windows) {
    if (!window->host().meets(touch.range)) continue;
    if (window->readyAt != 0 && window->forWriting()) return true;
    (window->readyAt != 0 ? forReading : pending) = window.get();
  }
  if (forReading != nullptr) {
    if (touch.stores) tell(factOn(storage, *forReading, FactKind::ReadWindowWritten, touch));
    forReading->touched |= touch.stores;
    return true;
  }
  if (pending == nullptr) return false;
  // An array that is up to date can be read at any time.
  if (!touch.stores && storage.array && !storage.array->deviceWrites.meets(touch.range))
    return true;
  wire::Fact fact = factOn(FactKind::InFlight, touch, pending->bounds());
  fact.command = pending->map;
  tell(fact);
  pending->touchedInFlight |= touch.stores;
  if (const CommandPtr map = pending->mapCommand.lock(); map && touch.stores) forgetHostSide(*map);
  return true;
}

void touchStorage(Storage& storage, const Touch& touch) {
  if (!storage.watchable || storage.freed || touchWindows(storage, touch)) return;
  for (const WindowPtr& window : storage.retired) {
    if (!window->host().meets(touch.range)) continue;
    window->touched |= touch.stores;
    tell(factOn(storage, *window, FactKind::AfterUnmap, touch,
                storage.heldViews == 0 ? wire::kReleased : 0));
  }
  // A read into the array has a guard of its own.
  if (!storage.array || !storage.array->print.rows().meets(touch.range) || isIncoming(touch.range))
    return;
  if (!touch.stores) return noteLoad(storage, touch);
  noteStrayStore(storage, touch);
  // The stores that follow go unseen, and loading those back is not stale.
  storage.array->deviceWrites.erase(storage.array->bounds());
}

void touchTransfer(Command& transfer, const Touch& touch) {
  const Rows& rows = transfer.hostSource.isEmpty() ? transfer.hostDestination : transfer.hostSource;
  if (transfer.hostSideIsLoose || !rows.meets(touch.range)) return;
  wire::Fact fact = factOn(FactKind::InFlight, touch, rows.bounds());
  fact.command = transfer.id;
  tell(fact);
  if (touch.stores) forgetHostSide(transfer);
}

void onTouch(const Touch& touch) {
  if (MemoryLock::isHeldByThisThread()) return;
  const MemoryLock lock;
  for (Command* transfer : transfersAt(touch.range))
    if (transfer->id == touch.owner) return touchTransfer(*transfer, touch);
  for (const StoragePtr& storage : storagesAt(touch.range))
    if (storage->id == touch.owner) return touchStorage(*storage, touch);
}

void remarkIfUnguarded(Range range, bool onStack) {
  static constinit bool remarked = false;
  static const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const bool hasWholePage = (range.begin + page - 1) / page < range.end / page;
  if ((hasWholePage && !onStack) || std::exchange(remarked, true)) return;
  RecordBuilder record;
  record.setText(
      "Some host memory is on a stack or holds no whole page, and cannot be guarded. Loads from it "
      "are not seen, and stores only by fingerprints.");
  record.emit(wire::Kind::Remark);
}

void arm(std::uint64_t owner, std::span<const GuardedRange> ranges) {
  static constinit bool listening = false;
  if (!std::exchange(listening, true)) setTouchListener(onTouch);
  setGuards(owner, ranges);
}

}  // namespace

void guard(Storage& storage) {
  if (!checksAccess() || !(storage.emulated || storage.isSvm) || !storage.hasHostMemory()) return;
  // SVM has no private copy, so the driver must be able to get at it.
  if (storage.isSvm && storage.uses > 0) return dropGuards(storage.id);
  // The array is the program's again after the release, but an old map pointer never is.
  if (!storage.watchable || (storage.array && !storage.isWatched())) return dropGuards(storage.id);
  if (storage.array) remarkIfUnguarded(storage.array->bounds(), storage.frame.has_value());
  MarkedRanges<Allowed> marked(SIZE_MAX);
  if (storage.array) {
    marked.set(storage.array->bounds(), Allowed::Loads);
    for (const auto& [range, write] : storage.array->deviceWrites.entries())
      if (write.certain || write.readback) marked.set(range, Allowed::Nothing);
  }
  const auto rangeOf = [](const Window& window) {
    return window.pages ? window.pages->whole() : window.bounds();
  };
  for (const WindowPtr& window : storage.retired) marked.set(rangeOf(*window), Allowed::Nothing);
  for (const WindowPtr& window : storage.windows) {
    if (window->readyAt != 0) marked.set(rangeOf(*window), Allowed::Loads);
    if (window->readyAt == 0 && window->pages) marked.set(rangeOf(*window), Allowed::Nothing);
  }
  for (const WindowPtr& window : storage.windows)
    if (window->readyAt != 0 && window->forWriting()) marked.erase(rangeOf(*window));

  std::vector<GuardedRange> ranges;
  for (const auto& [range, allowed] : marked.entries()) ranges.push_back({range, allowed});
  arm(storage.id, ranges);
}

void guardHostSide(Command& transfer) {
  if (!checksAccess()) return;
  const Range source = transfer.hostSource.bounds();
  const Range destination = transfer.hostDestination.bounds();
  if (!source.isEmpty()) transfer.lifts.push_back(liftGuards(source, Allowed::Loads));
  if (!destination.isEmpty() && !transfer.delivery)
    transfer.lifts.push_back(liftGuards(destination, Allowed::Everything));
  if (transfer.blocking || transfer.hostSideIsLoose) return;
  const GuardedRange guarded = transfer.delivery ? GuardedRange{destination, Allowed::Nothing}
                                                 : GuardedRange{source, Allowed::Loads};
  if (guarded.range.isEmpty()) return;
  if (transfer.delivery) remarkIfUnguarded(destination, transfer.frame.has_value());
  arm(transfer.id, {&guarded, 1});
}

void unguardHostSide(Command& transfer) {
  if (!checksAccess() || !transfer.hostSideIsListed) return;
  dropGuards(transfer.id);
  for (const LiftId lift : std::exchange(transfer.lifts, {})) endLift(lift);
}

void noteDeviceWrite(const Command& command, const Use& use, std::shared_ptr<Readback> readback) {
  Array* array = use.storage->array.get();
  if (!checksAccess() || array == nullptr || !use.writes() || use.withOwnArray) return;
  const Range addresses = array->addressesOf(use.rows.bounds());
  const bool certain = use.role == Use::Role::Writes &&
                       use.rows.bytes() == array->print.rows().placesOf(addresses).size();
  if (certain || readback)
    array->addDeviceWrite(addresses, {command.id, certain, std::move(readback)});
  else if (use.storage->emulated && use.storage->watchable)
    noteUnjudged(wire::Limit::LoadsNotCompared);
}

void noteArrayRefreshed(const Command& command, const Use& use) {
  Array* array = use.storage->array.get();
  if (array == nullptr || (use.role != Use::Role::Maps && !use.withOwnArray)) return;
  array->deviceWrites.eraseIf(array->addressesOf(use.rows.bounds()),
                              [&](const auto& write) { return write.command < command.id; });
}

void noteLoadByTransfer(Storage& storage, const Command& transfer) {
  const Range source = transfer.hostSource.bounds();
  const bool publishes = !transfer.uses.empty() && transfer.uses.back().withOwnArray;
  if (publishes || isIncoming(source) || hasDeliveryTo(source)) return;
  const Range firstRow{source.begin, source.begin + transfer.hostSource.rowBytes};
  noteLoad(storage, {.range = firstRow, .stack = transfer.stack}, &transfer);
}

void noteNothingWritten(const Command& command, const Use& use) {
  if (Array* array = use.storage->array.get())
    array->deviceWrites.eraseIf(array->bounds(),
                                [&](const auto& write) { return write.command == command.id; });
}

void judgeLoads(Readback& readback) {
  for (const auto& [fact, seen] : std::exchange(readback.loads, {})) {
    const std::size_t place = fact.offset - readback.offsets.begin;
    if (readback.after &&
        !std::ranges::equal(seen, std::span(readback.after->data() + place, seen.size())))
      tell(fact);
  }
}

}  // namespace bufscope::agent
