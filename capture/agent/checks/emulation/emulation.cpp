#include "capture/agent/checks/emulation/emulation.h"

#include <deque>

#include "capture/agent/checks/emulation/deliveries.h"
#include "capture/agent/checks/emulation/emulated_command.h"
#include "capture/agent/checks/emulation/late_writes.h"
#include "capture/agent/checks/emulation/poison.h"
#include "capture/agent/checks/emulation/private_copy.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"

namespace bufscope::agent {
namespace {

/// On one queue. The program is owed the results of those that are given up on.
constexpr std::size_t kMaxInFlightEmulated = 1 << 20;

EmulatedCommand& emulationOf(Enqueue& enqueue) {
  return enqueue.attached.get<EmulatedCommand>(enqueue);
}

void cancelDeliveryOf(const Command& command) {
  if (const DeliveryPtr delivery = deliveryOf(command)) cancel(delivery);
}

/// So that a use of one gives a finding or a wrong result, and not a crash.
void keepOldPointersValid(const StoragePtr& destroyed) {
  constexpr std::size_t kMostKept = 16;
  struct Kept : std::deque<StoragePtr> {};
  if (!destroyed->shadowed || destroyed->array || !destroyed->hasHostMemory()) return;
  Kept& kept = immortal<Kept>();
  kept.push_back(destroyed);
  if (kept.size() > kMostKept) kept.pop_front();
}

}  // namespace

Emulation::Emulation() { checkers().needEveryLaunch = checkers().needExactCompletion = true; }

void Emulation::beforeCall(const Call* call) {
  if (call == nullptr || !letsWritesWait(*call)) letWritesGo();
}

void Emulation::onUnseenWait() { deliverPromptly(); }

void Emulation::onForkedChild() { forgetWritesInChild(); }

void Emulation::beforeCreate(Creation& creation) {
  const MemoryRequest& request = creation.request;
  // OpenCL 1.0 lacks the events and callbacks that the emulation needs.
  bool shadowed = !request.isForeign && request.parent == nullptr && !creation.overruns &&
                  versionOf(creation.call.argument<cl_context>(0)) >= 110;
  if (shadowed && request.hasArray()) {
    const MemoryLock lock;
    shadowed = !isSharedAllocation({request.pointer, request.pointer + 1});
  }
  if (shadowed && request.hasArray()) {
    createOverCopy(creation);
    shadowed = creation.privateCopy != nullptr;
  } else if (shadowed) {
    createPoisoned(creation);
  }
  creation.shadowed = shadowed;
  creation.shadowFailed = !shadowed;
}

void Emulation::onStorageCreated(Storage& /*storage*/, const MemoryRequest& request) {
  // Its bytes may be in host memory that the agent does not know of.
  if (request.isForeign) shareAllWithKernels();
}

void Emulation::onDestroyed(const StoragePtr& storage, cl_mem memory) {
  // What the driver had mapped goes with it.
  for (const MappedRegionPtr& mappedRegion : storage->mappedRegions)
    if (const CommandPtr map = mappedRegion->mapCommand.lock();
        map && mappedRegion->handle == memory)
      cancelDeliveryOf(*map);
  if (storage->handle == memory) keepOldPointersValid(storage);
}

void Emulation::planEnqueue(Enqueue& enqueue) { emulationOf(enqueue).plan(); }

void Emulation::beforeForward(Enqueue& enqueue) { emulationOf(enqueue).prepare(enqueue.waits); }

void Emulation::afterEnqueue(Enqueue& enqueue) { emulationOf(enqueue).answered(); }

void Emulation::placeMappedRegion(Enqueue& map, MappedRegion& mappedRegion) {
  if (map.command->uses.front().storage->shadowed)
    emulationOf(map).replaceMappedRegion(mappedRegion);
}

void Emulation::beforeReturn(Enqueue& enqueue) { emulationOf(enqueue).awaitDriver(); }

void Emulation::onComplete(Command& command, bool /*forSure*/) {
  if (const DeliveryPtr delivery = deliveryOf(command)) deliver(delivery);
}

void Emulation::onAbandoned(Command& command, bool running, wire::Limit /*why*/) {
  if (running && command.staged) deliverPromptly();
}

bool Emulation::keepsInFlight(const Command& /*oldest*/, std::size_t count) {
  return count <= kMaxInFlightEmulated;
}

void Emulation::onHostSideFreed(Command& transfer) { cancelDeliveryOf(transfer); }

void Emulation::onHostMemoryFreed(Range addresses) { cancelDeliveriesTo(addresses); }

bool Emulation::willWrite(Range addresses) { return hasDeliveryTo(addresses); }

}  // namespace bufscope::agent
