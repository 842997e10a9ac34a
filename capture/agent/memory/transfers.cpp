#include "capture/agent/memory/transfers.h"

#include <algorithm>

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/freed_memory.h"

namespace bufscope::agent {
namespace {

struct HostSides {
  RangeIndex<Command*> sources;
  RangeIndex<Command*> destinations;
};

}  // namespace

void beginHostSide(Command& transfer) {
  const Rows& rows = transfer.hostSide();
  if (rows.isEmpty()) return;
  checkers().tell<&Checker::beforeHostSide>(transfer);
  if (!transfer.blocking && !transfer.hostSideIsLoose)
    transfer.frame = frameHolding(rows.begin, transfer.stack);
  HostSides& sides = immortal<HostSides>();
  sides.sources.add(transfer.hostSource.bounds(), &transfer);
  sides.destinations.add(transfer.hostDestination.bounds(), &transfer);
  expectFree(rows.begin);
  transfer.hostSideIsListed = true;
}

void loosenHostSide(Command& transfer, bool counts) {
  checkers().tell<&Checker::onHostSideLoosened>(transfer, counts);
  transfer.hostSideIsLoose = true;
}

void endHostSide(Command& command) {
  if (!std::exchange(command.hostSideIsListed, false)) return;
  HostSides& sides = immortal<HostSides>();
  sides.sources.remove(command.hostSource.bounds(), &command);
  sides.destinations.remove(command.hostDestination.bounds(), &command);
  stopExpectingFree(command.hostSide().begin);
}

void checkFrame(Command& transfer) {
  if (transfer.frame && isLeft(*transfer.frame)) noteFreed(transfer, wire::HowFreed::FrameLeft);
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

std::vector<StoragePtr> arraysTouchedBy(const Command& transfer) {
  const bool stores = !transfer.hostDestination.isEmpty();
  const Range range = stores ? transfer.hostDestination.bounds() : transfer.hostSource.bounds();
  const auto allows = [&](const MappedRegionPtr& mappedRegion) {
    return mappedRegion->bounds().meets(range) && (!stores || mappedRegion->forWriting());
  };
  std::vector<StoragePtr> storages = storagesAt(range);
  std::erase_if(storages, [&](const StoragePtr& storage) {
    return !storage->isWatched() || !storage->array || storage->isSvm ||
           !storage->array->bounds().meets(range) ||
           std::ranges::any_of(storage->mappedRegions, allows);
  });
  return storages;
}

}  // namespace bufscope::agent
