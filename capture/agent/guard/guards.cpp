#include "capture/agent/guard/guards.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "capture/agent/guard/exposed.h"
#include "capture/agent/guard/fallback.h"
#include "capture/agent/guard/forks.h"
#include "capture/agent/guard/handler.h"
#include "capture/agent/guard/linkage.h"
#include "capture/agent/guard/lock.h"
#include "capture/agent/guard/mappings.h"
#include "capture/agent/guard/pages.h"
#include "capture/agent/guard/table.h"
#include "capture/agent/guard/thread_stacks.h"
#include "capture/agent/record/channel.h"

/// Null unless libbufscope-guard.so is preloaded.
BUFSCOPE_EXPORT __attribute__((weak)) void bufscope_guard_library();

namespace bufscope::agent {
namespace {

using namespace guard;

constinit std::atomic<bool> everGuarded = false;

bool isPreloaded() { return bufscope_guard_library != nullptr; }

bool isUsable() { return isPreloaded() && !hasGivenUp(); }

__attribute__((constructor)) void start() {
  if (!isPreloaded()) return;
  noteOwnProcess();
  // A child that has lost the recorder's variable still takes the lock, for its threads and
  // signals.
  if (!isEnabled())
    pthread_atfork(lockGuardsForFork, unlockGuardsAfterFork, [] {
      dropGuardsInChild();
      unlockGuardsAfterFork();
    });
}

}  // namespace

void setGuards(std::uint64_t owner, std::span<const GuardedRange> ranges) {
  noteGuardsWanted();
  const bool hasPages = std::ranges::any_of(ranges, [](const GuardedRange& each) {
    return each.allowed != Allowed::Everything && !pagesInside(each.range).isEmpty();
  });
  if (!hasGivenUp() && (hasPages || everGuarded || !isPreloaded())) {
    if (isPreloaded()) exemptOwnStack();
    const Lock lock;
    if (!isPreloaded()) {
      fallBack(Limit::NotPreloaded);
    } else if (hasPages) {
      everGuarded = true;
      installHandler();
      lookForIoUring();
    }
    replaceGuards(owner, ranges);
  }
  sayLimits();
}

void dropGuardsOn(Range range) {
  if (!isUsable() || !isNearGuard(pagesMeeting(range)) || isInsideGuards()) return;
  const Lock lock;
  cutGuards(range);
}

LiftId liftGuards(Range range, Allowed allowed) {
  if (!isUsable()) return 0;
  const Lock lock;
  return addLift(range, allowed);
}

void endLift(LiftId lift) {
  if (lift == 0 || !isUsable()) return;
  {
    const Lock lock;
    removeLift(lift);
  }
  sayLimits();
}

void dropGuardsInChild() {
  if (!isPreloaded()) return;
  const Lock lock;
  noteOwnProcess();
  unlistAllExposed();
  dropAllGuards();
}

}  // namespace bufscope::agent

void bufscope_guard_drop(bufscope::agent::Range range) { bufscope::agent::dropGuardsOn(range); }

void bufscope_guard_remapped(bufscope::agent::Range range) {
  using namespace bufscope::agent;
  if (!everGuarded || hasGivenUp() || isInsideGuards()) return;
  const Lock lock;
  forgetMappings(pagesMeeting(range));
}
