#include "capture/agent/follow/completion.h"

#include <algorithm>

#include "capture/agent/emulate/deliveries.h"
#include "capture/agent/follow/shared_memory.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/watch/readbacks.h"
#include "capture/agent/watch/storage_watch.h"
#include "capture/agent/watch/touches.h"
#include "capture/agent/watch/transfer_watch.h"

namespace bufscope::agent {
namespace {

struct Touched {
  StoragePtr storage;
  bool early = false;
};

void endFlight(Command& command, std::vector<Touched>& touched) {
  unguardHostSide(command);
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
  command.window = nullptr;
  command.delivery = nullptr;
  command.order.waits.clear();
}

void settleAll(std::vector<Touched>& touched, bool forSure) {
  std::ranges::sort(touched, [](const Touched& a, const Touched& b) {
    return a.storage == b.storage ? a.early > b.early : a.storage->id < b.storage->id;
  });
  const Storage* last = nullptr;
  for (const auto& [storage, early] : touched) {
    if (std::exchange(last, storage.get()) == storage.get()) continue;
    if (forSure || storage->emulated)
      settle(*storage, early);
    else
      leaveUnsettled(*storage);
    guard(*storage);
    for (const WindowPtr& window : storage->windows)
      if (std::exchange(window->justReady, false)) window->usableAt = wire::now();
  }
}

}  // namespace

void completeCommands(Commands& commands, bool forSure) {
  std::ranges::sort(commands, {}, &Command::id);
  std::vector<Touched> touched;
  for (const CommandPtr& command : commands) {
    lookAtHostSide(*command);
    unguardHostSide(*command);
    if (command->delivery) deliver(command->delivery);
    if (command->window && command->action() == wire::Action::Map) {
      command->window->readyAt = wire::now();
      command->window->justReady = true;
      command->uses.front().storage->launchesOutlasted = command->launchesBefore;
    }
    for (const Use& use : command->uses) noteArrayRefreshed(*command, use);
    if (forSure)
      for (const ReadbackPtr& readback : command->readbacks) finishReadback(*readback);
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
      if (command->hostPrint && why != wire::Limit::None && !lookAtHostSide(*command))
        noteUnjudged(why);
      if (command->reachesAllHostMemory) shareAllWithKernels();
      if (command->delivery) deliverPromptly();
    }
    for (const Use& use : command->uses) noteNothingWritten(*command, use);
    endFlight(*command, touched);
  }
  settleAll(touched, false);
}

void enterReadbacks(const CommandPtr& launch, const Readbacks& reads) {
  const auto command = std::make_shared<Command>();
  command->id = nextId();
  command->readbacks = reads;
  command->order = {.queue = launch->order.queue, .waits = {launch}};
  for (const ReadbackPtr& readback : reads) readback->enqueued = true;
  abandon(enterSuccession(command, nullptr));
}

}  // namespace bufscope::agent
