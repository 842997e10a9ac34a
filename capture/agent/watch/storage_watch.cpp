#include "capture/agent/watch/storage_watch.h"

#include <algorithm>

#include "capture/agent/emulate/deliveries.h"
#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"
#include "capture/agent/settings.h"
#include "capture/agent/watch/dma_buf_watch.h"
#include "capture/agent/watch/freed_memory.h"
#include "capture/agent/watch/strays.h"
#include "capture/agent/watch/touches.h"
#include "capture/agent/watch/transfer_watch.h"
#include "capture/agent/watch/window_watch.h"

namespace bufscope::agent {
namespace {

using Role = Use::Role;
using State = Fingerprint::State;
using wire::FactKind;

constexpr std::size_t kMostLenders = 16;

/// Where an area shows these offsets. Only an array is known to lie as the storage does.
Range addressesIn(const Storage& storage, const Area& area, Range offsets) {
  if (!area.offsets.meets(offsets)) return {};
  return &area == storage.array.get() ? storage.array->addressesOf(offsets.shared(storage.whole))
                                      : area.bounds();
}

/// The offsets at which a real driver may change host memory for this use.
Range disturbedBy(const Use& use) {
  const Storage& storage = *use.storage;
  if (storage.emulated) return use.role == Role::Maps ? use.rows.bounds() : Range();
  if (use.role == Role::Unmaps || (use.role == Role::Reads && !storage.behind)) return {};
  // Its staging memory may serve for any part.
  return storage.behind || !storage.array ? storage.whole : use.rows.bounds();
}

/// Whether all launches that it is lent to are this one, made again.
bool isRepeat(const Area& area, const Area::Lender& lender) {
  return std::ranges::all_of(area.lenders, [&](const Area::Lender& each) {
    return each.stack == lender.stack && each.parameter == lender.parameter &&
           each.offsets == lender.offsets;
  });
}

/// Gives up the fingerprints that the use may spoil. A kernel's are kept, to see what it changes.
void giveUp(const Command& command, const Use& use, Area& area, Range disturbed) {
  const Storage& storage = *use.storage;
  const Range used = addressesIn(storage, area, use.rows.bounds());
  const Area::Lender lender{command.id, command.stack, use.parameter, use.rows.bounds()};
  const bool hasRoom = area.lenders.size() < kMostLenders;
  if (use.role == Role::MayWrite && !used.isEmpty() && (hasRoom || isRepeat(area, lender))) {
    area.print.change(used, State::Taken, State::Lent);
    if (hasRoom) area.lenders.push_back(lender);
  } else if (use.writes()) {
    area.print.forget(used);
  }
  area.print.change(disturbed, State::Taken, State::Blank);
  lookAtHostSidesAt(disturbed.joined(used));
}

void judgeLenders(const Storage& storage, Area& area, bool early) {
  if (area.lenders.empty()) return;
  const auto difference = area.print.compare(area.bounds(), storage.allowance(early), State::Lent);
  area.print.change(area.bounds(), State::Lent, State::Blank);
  for (const Area::Lender& lender : area.lenders) {
    const Range used = addressesIn(storage, area, lender.offsets);
    Range longest;
    for (const Range run : difference.changed)
      if (run.meets(used) && run.shared(used).size() > longest.size()) longest = run.shared(used);
    std::size_t same = 0;
    for (const Range run : difference.same)
      if (run.meets(used)) same += area.print.rows().placesOf(run.shared(used)).size();
    const bool kept =
        area.offsets.contains(lender.offsets) && same == area.print.rows().placesOf(used).size();
    if (longest.isEmpty() && !kept) continue;
    // No read can show what a kernel did to SVM, so guards learn it from here.
    if (storage.isSvm && checksAccess())
      for (const Range run : difference.changed)
        storage.array->addDeviceWrite(run, {lender.command, true});
    // A window may show more than the kernel was given, and whatever changed it is then unknown.
    const bool amongOthers =
        &lender != &area.lenders.front() || !isRepeat(area, lender) ||
        (&area != storage.array.get() && !lender.offsets.contains(area.offsets));
    tell({.kind = FactKind::KernelEffect,
          .flags = wire::kIfAliased | (kept ? 0 : wire::kStores) |
                   (amongOthers ? wire::kAmongOthers : 0),
          .memory = storage.isSvm ? toWord(storage.handle) : 0,
          .command = lender.command,
          .other = lender.parameter,
          .offset = kept ? 0 : area.offsets.begin + (longest.begin - area.bounds().begin),
          .size = longest.size()});
  }
  area.lenders.clear();
}

/// False if some of it could not be read.
bool takeWhereQuiet(const Storage& storage, Area& area, bool early) {
  std::vector<Range> excluded;
  for (const auto& [offsets, count] : storage.disturbances.counts())
    if (!storage.emulated || &area == storage.array.get())
      excluded.push_back(addressesIn(storage, area, offsets));
  for (const WindowPtr& window : storage.windows) {
    excluded.push_back(window->bounds());
    if (&area == storage.array.get())
      excluded.push_back(addressesIn(storage, area, window->offsets));
  }
  addIncoming(area.bounds(), excluded);
  if (&area != storage.array.get() && hasDeliveryTo(area.bounds()))
    excluded.push_back(area.bounds());
  for (const Range range : excluded) area.print.change(range, State::Taken, State::Blank);
  return area.print.take(storage.allowance(early), excluded);
}

void lookAtArray(Storage& storage, Range addresses, Allowance allowed) {
  const auto difference = storage.array->print.compare(addresses, allowed);
  if (storage.disturbances.isIdle() && storage.windows.empty())
    countCoverage(storage.array->print.rows().placesOf(addresses).size(), difference.comparedBytes);
  if (difference.unreadable) return noteFreed(storage, wire::HowFreed::Unreadable);
  storage.troubled |= difference.found();
  if (difference.found()) noteStrayChange(storage, difference);
}

void lookAtRetired(Storage& storage, Window& window, Allowance allowed) {
  const auto difference = window.print.compare(window.bounds(), allowed);
  if (storage.disturbances.isIdle() && storage.windows.empty())
    countCoverage(window.host().bytes(), difference.comparedBytes);
  if (!difference.found() || difference.unreadable) return;
  storage.troubled = true;
  // Or later samples would find the rest of this change, and blame later commands.
  if (allowed != kExact) window.print.forget(window.bounds());
  if (std::exchange(window.touched, false)) return;
  wire::Fact fact = factOn(storage, window, FactKind::AfterUnmap, difference);
  fact.flags |= storage.doubts();
  tell(fact);
}

void watchUse(Command& command, Use& use, Range disturbed) {
  Storage& storage = *use.storage;
  const Allowance allowed = disturbed.isEmpty() ? storage.allowance(command.early) : kExact;
  if (storage.array && use.role != Role::Unmaps) {
    Array& array = *storage.array;
    lookAtArray(storage, addressesIn(storage, array, disturbed.joined(use.rows.bounds())), allowed);
    if (storage.freed) return;
    judgeStrays(command, use);
    // A sample leaves old hashes, which would later look like new changes.
    if (use.replaces() && disturbed.isEmpty())
      array.print.forget(array.addressesOf(use.rows.bounds()));
    if (!disturbed.isEmpty()) giveUp(command, use, array, array.addressesOf(disturbed));
  }
  for (const WindowPtr& window : storage.retired) {
    const bool spoils = !disturbed.isEmpty() && !storage.emulated;
    lookAtRetired(storage, *window, spoils ? kExact : storage.allowance(command.early));
    if (spoils) giveUp(command, use, *window, window->bounds());
  }
  for (const WindowPtr& window : storage.windows) {
    if (storage.emulated || !use.writes() || !window->offsets.meets(use.rows.bounds())) continue;
    lookAtReadWindow(storage, *window);
    if (window->forWriting()) window->print.forget(window->bounds());
    giveUp(command, use, *window, window->bounds());
  }
}

}  // namespace

void beginUse(Command& command, Use& use) {
  Storage& storage = *use.storage;
  if (storage.frame && isLeft(*storage.frame)) noteFreed(storage, wire::HowFreed::FrameLeft);
  beginDmaBufUse(command, use);
  const Range disturbed = disturbedBy(use);
  if (storage.isWatched() && checksContents()) watchUse(command, use, disturbed);
  if (storage.limit != wire::Limit::None && checksContents() &&
      (storage.hasHostMemory() || use.role == Role::Maps || (use.flags & CL_MEM_USE_HOST_PTR) != 0))
    noteUnjudged(storage.limit);

  if (!disturbed.isEmpty()) use.disturbs = storage.disturbances.add(disturbed);
  ++storage.uses;
  if (use.writes()) {
    ++storage.writers;
    use.written = storage.writes.add(use.rows.bounds());
  }
  const bool forbidden = use.role == Role::MayWrite && (use.flags & CL_MEM_READ_ONLY) != 0;
  if (use.writes() && !use.withOwnArray && !forbidden)
    storage.behind = true;
  else if ((use.role == Role::Maps || use.withOwnArray) && use.rows.bounds() == storage.whole)
    storage.behind = false;
}

void endUse(const Use& use) {
  Storage& storage = *use.storage;
  if (storage.frame && isLeft(*storage.frame)) noteFreed(storage, wire::HowFreed::FrameLeft);
  endDmaBufUse(use);
  if (!use.disturbs.isEmpty()) storage.disturbances.remove(use.disturbs);
  --storage.uses;
  if (!use.writes()) return;
  --storage.writers;
  storage.writes.remove(use.written);
}

void noteHostSide(const Command& transfer) {
  const bool stores = !transfer.hostDestination.isEmpty();
  const Range range = stores ? transfer.hostDestination.bounds() : transfer.hostSource.bounds();
  if (stores) stopWatchingDmaBufsAt(range);
  for (const StoragePtr& storage : storagesAt(range)) {
    if (!storage->isWatched() || !checksContents()) continue;
    bool inWindow = false;
    for (const WindowPtr& window : storage->windows) {
      if (!window->bounds().meets(range)) continue;
      inWindow = true;
      if (!stores) continue;
      lookAtReadWindow(*storage, *window);
      window->print.forget(window->bounds());
      window->filledByTransfer = true;
    }
    for (const WindowPtr& window : storage->retired) {
      if (!window->host().meets(range)) continue;
      if (stores) window->print.forget(range);
      if (!inWindow && window->bounds().contains(range))
        tell(factOn(*storage, *window, FactKind::AfterUnmap,
                    {.range = range, .stores = stores, .stack = transfer.stack},
                    wire::kByTransfer));
    }
    if (!stores || !storage->array || !storage->array->bounds().meets(range)) continue;
    lookAtArray(*storage, range, kExact);
    storage->array->print.forget(range);
  }
}

void noteHostSideAccepted(const Command& transfer) {
  const bool stores = !transfer.hostDestination.isEmpty();
  const Range range = stores ? transfer.hostDestination.bounds() : transfer.hostSource.bounds();
  for (const StoragePtr& storage : storagesAt(range)) {
    const auto allows = [&](const WindowPtr& window) {
      return window->bounds().meets(range) && (!stores || window->forWriting());
    };
    if (!storage->isWatched() || !checksContents() || !storage->array || storage->isSvm ||
        !storage->array->bounds().meets(range) || std::ranges::any_of(storage->windows, allows))
      continue;
    stores ? noteTransferIntoArray(*storage, transfer) : noteLoadByTransfer(*storage, transfer);
  }
}

void stopFollowing(Storage& storage, wire::Limit why) {
  storage.stopWatching(why);
  stopWatchingDmaBuf(storage.dmaBuf);
  guard(storage);
}

void settle(Storage& storage, bool early) {
  settleDmaBuf(storage.dmaBuf);
  if (!storage.isWatched() || !checksContents()) return;
  if (storage.writers == 0) {
    if (storage.array) judgeLenders(storage, *storage.array, early);
    for (const auto* list : {&storage.windows, &storage.retired})
      for (const WindowPtr& window : *list) judgeLenders(storage, *window, early);
  }
  if (storage.array && !takeWhereQuiet(storage, *storage.array, early))
    noteFreed(storage, wire::HowFreed::Unreadable);
  for (const WindowPtr& window : storage.retired) takeWhereQuiet(storage, *window, early);
  for (const WindowPtr& window : storage.windows) settleWindow(storage, *window);
}

void leaveUnsettled(Storage& storage) {
  if (storage.behind) stopWatchingDmaBuf(storage.dmaBuf);
  const auto forgetLent = [](Area& area) {
    area.print.change(area.bounds(), State::Lent, State::Blank);
    area.lenders.clear();
  };
  if (storage.array) forgetLent(*storage.array);
  for (const auto* list : {&storage.windows, &storage.retired})
    for (const WindowPtr& window : *list) forgetLent(*window);
}

void lookAtRetired(Storage& storage, bool early) {
  if (!storage.isWatched()) return;
  for (const WindowPtr& window : storage.retired)
    lookAtRetired(storage, *window, storage.allowance(early));
}

void forgetRetiredAt(Storage& storage, Range range) {
  std::erase_if(storage.retired, [&](const WindowPtr& window) {
    const bool goes = window->bounds().meets(range);
    if (goes) unlistHostMemory(storage, window->bounds());
    return goes;
  });
}

}  // namespace bufscope::agent
