#include "capture/agent/checks/guards/touches.h"

#include <algorithm>

#include "capture/agent/base/safe_copy.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/mapped_regions.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/transfers.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;
using Place = HostStore::Place;

/// Of a system call's range, how much is compared with the device's copy.
constexpr std::size_t kMostCompared = 4096;
constexpr std::size_t kMostLoadsKept = 64;

/// On a readback: the loads from the array that it will judge, and the bytes that each got.
struct Loads : std::vector<std::pair<wire::Fact, std::vector<char>>> {};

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

void announce(const HostStore& store) {
  if (store.touch.stores) checkers().tell<&Checker::onHostStore>(store);
}

/// `transfer` is the command that loads, if one does.
void noteLoad(Storage& storage, const Touch& touch, const Command* transfer = nullptr) {
  Array& array = *storage.array;
  for (const auto& [range, write] : deviceWritesIn(array).entries()) {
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
    if (auto& loads = readback.attached.get<Loads>(); read && loads.size() < kMostLoadsKept)
      loads.emplace_back(fact, std::move(seen));
    else
      noteUnjudged(wire::Limit::LoadsNotCompared);
    if (readback.finished) judgeLoads(readback);
  }
}

/// Whether the touch is the business of an open mapped region.
bool touchMappedRegions(Storage& storage, const Touch& touch) {
  MappedRegion* pending = nullptr;
  MappedRegion* forReading = nullptr;
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions) {
    if (!mappedRegion->host.meets(touch.range)) continue;
    if (mappedRegion->readyAt != 0 && mappedRegion->forWriting()) return true;
    (mappedRegion->readyAt != 0 ? forReading : pending) = mappedRegion.get();
  }
  if (forReading != nullptr) {
    if (touch.stores) tell(factAt(storage, *forReading, FactKind::ReadMappingWritten, touch));
    announce({Place::MappedRegion, touch, &storage, forReading});
    return true;
  }
  if (pending == nullptr) return false;
  // An array that is up to date can be read at any time.
  if (!touch.stores && storage.array && !deviceWritesIn(*storage.array).meets(touch.range))
    return true;
  wire::Fact fact = factOn(FactKind::InFlight, touch, pending->bounds());
  fact.command = pending->map;
  tell(fact);
  announce(
      {Place::PendingMappedRegion, touch, &storage, pending, pending->mapCommand.lock().get()});
  return true;
}

void touchStorage(Storage& storage, const Touch& touch) {
  if (!storage.watchable || storage.freed || touchMappedRegions(storage, touch)) return;
  for (const MappedRegionPtr& mappedRegion : storage.retired) {
    if (!mappedRegion->host.meets(touch.range)) continue;
    announce({Place::MappedRegion, touch, &storage, mappedRegion.get()});
    tell(factAt(storage, *mappedRegion, FactKind::AfterUnmap, touch,
                storage.heldViews == 0 ? wire::kReleased : 0));
  }
  // A read into the array has a guard of its own.
  if (!storage.array || !storage.array->host.meets(touch.range) || isIncoming(touch.range)) return;
  if (!touch.stores) return noteLoad(storage, touch);
  announce({Place::Array, touch, &storage});
  // The stores that follow go unseen, and loading those back is not stale.
  deviceWritesIn(*storage.array).erase(storage.array->bounds());
}

void touchTransfer(Command& transfer, const Touch& touch) {
  const Rows& rows = transfer.hostSide();
  if (transfer.hostSideIsLoose || !rows.meets(touch.range)) return;
  wire::Fact fact = factOn(FactKind::InFlight, touch, rows.bounds());
  fact.command = transfer.id;
  tell(fact);
  announce({.place = Place::Transfer, .touch = touch, .command = &transfer});
}

}  // namespace

void judgeTouch(const Touch& touch) {
  if (MemoryLock::isHeldByThisThread()) return;
  const MemoryLock lock;
  for (Command* transfer : transfersAt(touch.range))
    if (transfer->id == touch.owner) return touchTransfer(*transfer, touch);
  for (const StoragePtr& storage : storagesAt(touch.range))
    if (storage->id == touch.owner) return touchStorage(*storage, touch);
  checkers().tell<&Checker::onTouch>(touch);
}

void noteLoadByTransfer(Storage& storage, const Command& transfer) {
  const Range source = transfer.hostSource.bounds();
  const bool publishes = !transfer.uses.empty() && transfer.uses.back().withOwnArray;
  if (publishes || isIncoming(source) || checkers().any<&Checker::willWrite>(source)) return;
  const Range firstRow{source.begin, source.begin + transfer.hostSource.rowBytes};
  noteLoad(storage, {.range = firstRow, .stack = transfer.stack}, &transfer);
}

void judgeLoads(Readback& readback) {
  for (const auto& [fact, seen] : std::exchange(readback.attached.get<Loads>(), {})) {
    const std::size_t place = fact.offset - readback.offsets.begin;
    if (readback.after &&
        !std::ranges::equal(seen, std::span(readback.after->data() + place, seen.size())))
      tell(fact);
  }
}

}  // namespace bufscope::agent
