#include "capture/agent/checks/contents/storage_watch.h"

#include <algorithm>

#include "capture/agent/checks/contents/area_watch.h"
#include "capture/agent/checks/contents/mapped_region_watch.h"
#include "capture/agent/checks/contents/strays.h"
#include "capture/agent/checks/contents/transfer_watch.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/hashing/checksum.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/freed_memory.h"
#include "capture/agent/memory/mapped_regions.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/transfers.h"

namespace bufscope::agent {
namespace {

using Role = Use::Role;
using State = Checksum::State;
using wire::FactKind;

constexpr std::size_t kMostLaunches = 16;

/// Where an area shows these offsets. Only an array is known to lie as the storage does.
Range addressesIn(const Storage& storage, const Area& area, Range offsets) {
  if (!area.offsets.meets(offsets)) return {};
  return &area == storage.array.get() ? storage.array->addressesOf(offsets.shared(storage.whole))
                                      : area.bounds();
}

/// Whether all launches that may write it are this one, made again.
bool isRepeat(const Area& area, const AreaWatch::Launch& launch) {
  return std::ranges::all_of(watchOn(area).launches, [&](const AreaWatch::Launch& each) {
    return each.stack == launch.stack && each.parameter == launch.parameter &&
           each.offsets == launch.offsets;
  });
}

/// Gives up the checksums that the use may spoil. A kernel's are kept, to see what it changes.
void giveUp(const Command& command, const Use& use, Area& area, Range disturbed) {
  const Storage& storage = *use.storage;
  const Range used = addressesIn(storage, area, use.rows.bounds());
  const AreaWatch::Launch launch{command.id, command.stack, use.parameter, use.rows.bounds()};
  const bool hasRoom = watchOn(area).launches.size() < kMostLaunches;
  if (use.role == Role::MayWrite && !used.isEmpty() && (hasRoom || isRepeat(area, launch))) {
    watchOn(area).print.change(used, State::Taken, State::WithKernel);
    if (hasRoom) watchOn(area).launches.push_back(launch);
    watchOn(area).wasRetiredAtLaunch =
        (watchOn(area).wasRetiredAtLaunch || watchOn(area).launches.size() == 1) &&
        std::ranges::count(storage.retired, &area, &MappedRegionPtr::get) > 0;
  } else if (use.writes()) {
    watchOn(area).print.forget(used);
  }
  watchOn(area).print.change(disturbed, State::Taken, State::Blank);
  lookAtHostSidesAt(disturbed.joined(used));
}

void judgeLaunches(Storage& storage, Area& area, bool early) {
  if (watchOn(area).launches.empty()) return;
  const auto difference =
      printOf(storage, area)
          .compare(area.bounds(), allowanceFor(storage, early), State::WithKernel);
  watchOn(area).print.change(area.bounds(), State::WithKernel, State::Blank);
  // Only the desktop knows whether those kernels write it at all.
  if (difference.found() && !difference.unreadable)
    for (const MappedRegionPtr& mappedRegion : storage.retired) {
      if (mappedRegion.get() != &area || !watchOn(area).wasRetiredAtLaunch) continue;
      wire::Fact fact = factOn(storage, *mappedRegion, FactKind::AfterUnmap, difference);
      fact.flags |= wire::kUnlessKernels;
      tell(fact);
    }
  for (const AreaWatch::Launch& launch : watchOn(area).launches) {
    const Range used = addressesIn(storage, area, launch.offsets);
    Range longest;
    for (const Range run : difference.changed)
      if (run.meets(used) && run.shared(used).size() > longest.size()) longest = run.shared(used);
    std::size_t same = 0;
    for (const Range run : difference.same)
      if (run.meets(used)) same += area.host.placesOf(run.shared(used)).size();
    const bool kept =
        area.offsets.contains(launch.offsets) && same == area.host.placesOf(used).size();
    if (longest.isEmpty() && !kept) continue;
    // No read can show what a kernel did to SVM.
    if (storage.isSvm)
      for (const Range run : difference.changed)
        checkers().tell<&Checker::onKernelWrote>(storage, run, launch.command);
    // A mapped region may show more than the kernel was given, and whatever changed it is then
    // unknown.
    const bool amongOthers =
        &launch != &watchOn(area).launches.front() || !isRepeat(area, launch) ||
        (&area != storage.array.get() && !launch.offsets.contains(area.offsets));
    tell({.kind = FactKind::KernelEffect,
          .flags = wire::kIfAliased | (kept ? 0 : wire::kStores) |
                   (amongOthers ? wire::kAmongOthers : 0),
          .memory = storage.isSvm ? toWord(storage.handle) : 0,
          .command = launch.command,
          .other = launch.parameter,
          .offset = kept ? 0 : area.offsets.begin + (longest.begin - area.bounds().begin),
          .size = longest.size(),
          .since = kept ? 0 : difference.since});
  }
  watchOn(area).launches.clear();
}

void setBehindCaches(const Storage& storage, bool isBehind) {
  if (storage.array) watchOn(*storage.array).print.setBehindCaches(isBehind);
  for (const auto* list : {&storage.mappedRegions, &storage.retired})
    for (const MappedRegionPtr& mappedRegion : *list)
      watchOn(*mappedRegion).print.setBehindCaches(isBehind);
}

/// False if some of it could not be read.
bool takeWhereQuiet(const Storage& storage, Area& area, bool early) {
  std::vector<Range> excluded;
  for (const auto& [offsets, count] : storage.disturbances.counts())
    if (!storage.shadowed || &area == storage.array.get())
      excluded.push_back(addressesIn(storage, area, offsets));
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions) {
    excluded.push_back(mappedRegion->bounds());
    if (&area == storage.array.get())
      excluded.push_back(addressesIn(storage, area, mappedRegion->offsets));
  }
  addIncoming(area.bounds(), excluded);
  if (&area != storage.array.get() && checkers().any<&Checker::willWrite>(area.bounds()))
    excluded.push_back(area.bounds());
  for (const Range range : excluded) watchOn(area).print.change(range, State::Taken, State::Blank);
  return printOf(storage, area).take(allowanceFor(storage, early), excluded);
}

/// What was compared while the device may have been ahead counts only if the desktop agrees.
void countCompared(const Storage& storage, std::size_t handedOver, std::size_t compared) {
  if (!storage.disturbances.isIdle() || !storage.mappedRegions.empty()) return;
  if (doubtsAbout(storage) == 0 || compared == 0) return countCoverage(handedOver, compared);
  compared = std::min(compared, handedOver);
  countCoverage(handedOver - compared, 0);
  tell({.kind = FactKind::Coverage,
        .flags = wire::kIfCoherent,
        .memory = toWord(storage.handle),
        .size = compared,
        .bytes = compared});
}

void lookAtArray(Storage& storage, Range addresses, Allowance allowed) {
  const auto difference = printOf(storage, *storage.array).compare(addresses, allowed);
  countCompared(storage, storage.array->host.placesOf(addresses).size(), difference.comparedBytes);
  if (difference.unreadable) return noteFreed(storage, wire::HowFreed::Unreadable);
  if (!difference.found()) return;
  noteFindingIn(storage);
  noteStrayChange(storage, difference);
}

void lookAtRetired(Storage& storage, MappedRegion& mappedRegion, Allowance allowed) {
  const auto difference = printOf(storage, mappedRegion).compare(mappedRegion.bounds(), allowed);
  countCompared(storage, mappedRegion.host.bytes(), difference.comparedBytes);
  if (!difference.found() || difference.unreadable) return;
  noteFindingIn(storage);
  // Or later samples would find the rest of this change, and blame later commands.
  if (allowed != kExact) watchOn(mappedRegion).print.forget(mappedRegion.bounds());
  if (std::exchange(watchOn(mappedRegion).touched, false)) return;
  wire::Fact fact = factOn(storage, mappedRegion, FactKind::AfterUnmap, difference);
  fact.flags |= doubtsAbout(storage);
  tell(fact);
}

}  // namespace

void watchUse(const Command& command, const Use& use, Range disturbed) {
  Storage& storage = *use.storage;
  const Allowance allowed = disturbed.isEmpty() ? allowanceFor(storage, command.early) : kExact;
  if (storage.array && use.role != Role::Unmaps) {
    Array& array = *storage.array;
    lookAtArray(storage, addressesIn(storage, array, disturbed.joined(use.rows.bounds())), allowed);
    if (storage.freed) return;
    judgeStrays(command, use);
    // A sample leaves old hashes, which would later look like new changes.
    if (use.replaces() && disturbed.isEmpty())
      watchOn(array).print.forget(array.addressesOf(use.rows.bounds()));
    if (!disturbed.isEmpty()) giveUp(command, use, array, array.addressesOf(disturbed));
  }
  for (const MappedRegionPtr& mappedRegion : storage.retired) {
    const bool spoils = !disturbed.isEmpty() && !storage.shadowed;
    lookAtRetired(storage, *mappedRegion, spoils ? kExact : allowanceFor(storage, command.early));
    if (spoils) giveUp(command, use, *mappedRegion, mappedRegion->bounds());
  }
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions) {
    if (storage.shadowed || !use.writes() || !mappedRegion->offsets.meets(use.rows.bounds()))
      continue;
    lookAtReadMappedRegion(storage, *mappedRegion);
    if (mappedRegion->forWriting()) watchOn(*mappedRegion).print.forget(mappedRegion->bounds());
    giveUp(command, use, *mappedRegion, mappedRegion->bounds());
  }
}

void noteHostSide(const Command& transfer) {
  const bool stores = !transfer.hostDestination.isEmpty();
  const Range range = stores ? transfer.hostDestination.bounds() : transfer.hostSource.bounds();
  for (const StoragePtr& storage : storagesAt(range)) {
    if (!storage->isWatched()) continue;
    bool inMappedRegion = false;
    for (const MappedRegionPtr& mappedRegion : storage->mappedRegions) {
      if (!mappedRegion->bounds().meets(range)) continue;
      inMappedRegion = true;
      if (!stores) continue;
      lookAtReadMappedRegion(*storage, *mappedRegion);
      watchOn(*mappedRegion).print.forget(mappedRegion->bounds());
      watchOn(*mappedRegion).filledByTransfer = true;
    }
    for (const MappedRegionPtr& mappedRegion : storage->retired) {
      if (!mappedRegion->host.meets(range)) continue;
      if (stores) watchOn(*mappedRegion).print.forget(range);
      if (!inMappedRegion && mappedRegion->bounds().contains(range))
        tell(factAt(*storage, *mappedRegion, FactKind::AfterUnmap,
                    Touch{.range = range, .stores = stores, .stack = transfer.stack},
                    wire::kByTransfer));
    }
    if (!stores || !storage->array || !storage->array->bounds().meets(range)) continue;
    lookAtArray(*storage, range, kExact);
    watchOn(*storage->array).print.forget(range);
  }
}

void takeChecksums(Storage& storage, bool early) {
  if (!storage.isWatched()) return;
  const std::uint64_t began = wire::now();
  const bool isBehind = doubtsAbout(storage) != 0;
  if (isBehind) setBehindCaches(storage, true);
  if (storage.writers == 0) {
    if (storage.array) judgeLaunches(storage, *storage.array, early);
    for (const auto* list : {&storage.mappedRegions, &storage.retired})
      for (const MappedRegionPtr& mappedRegion : *list)
        judgeLaunches(storage, *mappedRegion, early);
  }
  if (storage.array && !takeWhereQuiet(storage, *storage.array, early))
    noteFreed(storage, wire::HowFreed::Unreadable);
  for (const MappedRegionPtr& mappedRegion : storage.retired)
    takeWhereQuiet(storage, *mappedRegion, early);
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions)
    settleMappedRegion(storage, *mappedRegion, began);
  if (isBehind) setBehindCaches(storage, false);
}

void leaveUnsettled(Storage& storage) {
  const auto forgetLaunches = [](Area& area) {
    watchOn(area).print.change(area.bounds(), State::WithKernel, State::Blank);
    watchOn(area).launches.clear();
  };
  if (storage.array) forgetLaunches(*storage.array);
  for (const auto* list : {&storage.mappedRegions, &storage.retired})
    for (const MappedRegionPtr& mappedRegion : *list) forgetLaunches(*mappedRegion);
}

void lookAtRetired(Storage& storage, bool early) {
  for (const MappedRegionPtr& mappedRegion : storage.retired)
    lookAtRetired(storage, *mappedRegion, allowanceFor(storage, early));
}

}  // namespace bufscope::agent
