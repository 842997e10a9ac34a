#include "capture/agent/guard/touches.h"

#include <atomic>

#include "capture/agent/base/libraries.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/guard/fallback.h"
#include "capture/agent/guard/lock.h"
#include "capture/agent/guard/table.h"
#include "capture/agent/record/stacks.h"

namespace bufscope::agent {
namespace guard {
namespace {

// Alternate signal stacks can be as small as 8 KiB, of which the kernel takes up to half.
constexpr std::size_t kRoomToUnwind = 16 << 10;
constexpr std::size_t kRoomToTell = 8 << 10;
constexpr std::size_t kMaxOwners = 32;

constinit std::atomic<void (*)(const Touch&)> listener = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool isTelling = false;

bool isAgentsOwn(std::uintptr_t code) {
  const ThreadState& thread = threadState();
  return isTelling || holdsLock() || (thread.activeFrame != 0 && !thread.forwarding) ||
         isInAgent(reinterpret_cast<const void*>(code));
}

std::size_t roomOnStack() {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  stack_t alternate{};
  if (sigaltstack(nullptr, &alternate) == 0 && (alternate.ss_flags & SS_ONSTACK) != 0)
    return here - reinterpret_cast<std::uintptr_t>(alternate.ss_sp);
  return threadState().stackHolds(here) ? here - threadState().stackLow : SIZE_MAX;
}

/// Claims all owners before any is told, since a listener may close the page again.
std::size_t claim(const Touch& touch, std::span<std::uint64_t> owners) {
  const Lock lock;
  std::size_t count = 0;
  while (count < owners.size()) {
    const auto owner = touch.bySystemCall ? claimSystemCall(touch.range, touch.stores)
                                          : claimFault(touch.range.begin, touch.stores);
    if (!owner) break;
    owners[count++] = *owner;
  }
  return count;
}

}  // namespace

void tell(Touch touch, std::uintptr_t code) {
  const auto listen = listener.load();
  if (listen == nullptr || isAgentsOwn(code)) return;
  const SyscallScope syscalls;
  const std::size_t room = roomOnStack();
  if (room < kRoomToTell) return fallBack(Limit::SomeUnguarded);
  std::array<std::uint64_t, kMaxOwners> owners{};
  const std::size_t count = claim(touch, owners);
  if (count == 0) return;
  if (count == owners.size()) fallBack(Limit::SomeUnguarded);

  // No handler may jump out of the listener, or have its own touches taken for the agent's.
  const sigset_t blocked = asynchronousSignals();
  sigset_t outer{};
  setKernelMask(SIG_BLOCK, &blocked, &outer);
  isTelling = true;
  prepareThread(threadState());
  if (room >= kRoomToUnwind) touch.stack = captureStackFrom(code, !touch.bySystemCall);
  for (const std::uint64_t owner : std::span(owners.data(), count)) {
    touch.owner = owner;
    listen(touch);
  }
  sayLimits();
  isTelling = false;
  setKernelMask(SIG_SETMASK, &outer);
}

}  // namespace guard

void setTouchListener(void (*function)(const Touch&)) { guard::listener = function; }

}  // namespace bufscope::agent
