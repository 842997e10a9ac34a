#include "capture/agent/checks/dmabuf/frame_guards.h"

#include <algorithm>

#include "capture/agent/memory/creation.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {

void FrameGuardChecker::beforeCreate(Creation& creation) {
  const MemoryRequest& request = creation.request;
  if (request.pointer == 0) return;
  // The driver may pin those pages, for which it needs them as the program mapped them.
  const Range given =
      Range::of(reinterpret_cast<void*>(request.pointer), std::max<std::size_t>(request.size, 1));
  const SyscallScope syscalls;
  const MemoryLock lock;
  for (const Guarded& each : guarded_)
    if (each.addresses.meets(given)) dropGuards(each.frame);
}

void FrameGuardChecker::onFrameQueued(std::uint64_t frame, Range addresses) {
  onFrameReturned(frame);
  if (addresses.isEmpty()) return;
  const auto isDrivers = [](const StoragePtr& storage) { return !storage->shadowed; };
  if (std::ranges::any_of(storagesAt(addresses), isDrivers))
    return noteUnjudged(wire::Limit::FrameNotGuarded);
  guarded_.push_back({frame, addresses});
  const GuardedRange range{addresses, Allowed::Nothing};
  setGuards(frame, {&range, 1});
}

void FrameGuardChecker::onFrameReturned(std::uint64_t frame) {
  if (std::erase_if(guarded_, [=](const Guarded& each) { return each.frame == frame; }) > 0)
    dropGuards(frame);
}

void FrameGuardChecker::onTouch(const Touch& touch) {
  const auto found = std::ranges::find(guarded_, touch.owner, &Guarded::frame);
  if (found == guarded_.end() || std::exchange(found->isTold, true)) return;
  tell(
      {.kind = wire::FactKind::QueuedFrameTouched,
       .flags = (touch.stores ? wire::kStores : 0) | (touch.bySystemCall ? wire::kBySystemCall : 0),
       .other = found->frame,
       .until = wire::now(),
       .stack = touch.stack});
}

}  // namespace bufscope::agent
