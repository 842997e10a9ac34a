#include "capture/agent/pipeline/completion.h"

#include <algorithm>

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/memory/uses.h"

namespace bufscope::agent {
namespace {

struct Touched {
  StoragePtr storage;
  bool early = false;
};

void endFlight(Command& command, std::vector<Touched>& touched) {
  checkers().tell<&Checker::onEnded>(command);
  endHostSide(command);
  endReachingAll(command);
  const auto touch = [&](const StoragePtr& storage) {
    if (storage->hasHostMemory() || storage->dmaBuf != 0)
      touched.push_back({storage, command.early});
  };
  for (const Use& use : command.uses) {
    endUse(use);
    touch(use.storage);
  }
  for (const StoragePtr& storage : storagesAt(command.hostDestination.bounds())) touch(storage);
  // A command may outlive the lock, and these must not.
  command.uses.clear();
  command.mappedRegion = nullptr;
  command.attached.clear();
  command.order.waits.clear();
}

void settleAll(std::vector<Touched>& touched, bool forSure) {
  std::ranges::sort(touched, [](const Touched& a, const Touched& b) {
    return a.storage == b.storage ? a.early > b.early : a.storage->id < b.storage->id;
  });
  const Storage* last = nullptr;
  for (const auto& [storage, early] : touched) {
    if (std::exchange(last, storage.get()) == storage.get()) continue;
    settle(*storage, early, forSure || storage->shadowed);
    for (const MappedRegionPtr& mappedRegion : storage->mappedRegions)
      if (std::exchange(mappedRegion->justReady, false)) mappedRegion->usableAt = wire::now();
  }
}

}  // namespace

void settle(Storage& storage, bool early, bool forSure) {
  checkers().tell<&Checker::onSettle>(storage, early, forSure);
  checkers().tell<&Checker::onStorageChanged>(storage);
}

void completeCommands(Commands& commands, bool forSure) {
  std::ranges::sort(commands, {}, &Command::id);
  std::vector<Touched> touched;
  for (const CommandPtr& command : commands) {
    checkFrame(*command);
    checkers().tell<&Checker::onComplete>(*command, forSure);
    if (command->mappedRegion && command->action() == wire::Action::Map) {
      command->mappedRegion->readyAt = wire::now();
      command->mappedRegion->justReady = true;
      command->uses.front().storage->launchesOutlasted = command->launchesBefore;
    }
    endFlight(*command, touched);
  }
  settleAll(touched, forSure);
}

void abandon(const Commands& commands, wire::Limit why) {
  std::vector<Touched> touched;
  for (const CommandPtr& command : commands) {
    // One that was accepted may still be running, and nothing will say when it ends.
    const bool running = command->order.ticket != 0;
    for (const Use& use : command->uses)
      if (running && !use.disturbs.isEmpty()) use.storage->stopWatching(why);
    if (running) {
      for (const StoragePtr& storage : storagesAt(command->hostDestination.bounds()))
        storage->stopWatching(why);
      if (command->reachesAllHostMemory) shareAllWithKernels();
    }
    checkers().tell<&Checker::onAbandoned>(*command, running, why);
    endFlight(*command, touched);
  }
  settleAll(touched, false);
}

}  // namespace bufscope::agent
