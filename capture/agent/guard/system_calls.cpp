// Lets system calls at guarded memory. The kernel raises no signal for them, but fails with EFAULT.
#include <algorithm>

#include "capture/agent/base/readable.h"
#include "capture/agent/guard/exposed.h"
#include "capture/agent/guard/fallback.h"
#include "capture/agent/guard/linkage.h"
#include "capture/agent/guard/lock.h"
#include "capture/agent/guard/pages.h"
#include "capture/agent/guard/table.h"
#include "capture/agent/guard/touches.h"

namespace bufscope::agent::guard {
namespace {

bool needsCare(Range range) { return !hasGivenUp() && isNearGuard(pagesMeeting(range)); }

void tellOf(const Exposure& exposure, Exposed exposed) {
  if (exposed.use == Use::Unknown) return;
  tell({.range = exposed.range, .stores = exposed.use == Use::Stores, .bySystemCall = true},
       exposure.returnAddress);
}

void bringUpToDate(Range range) {
  const Lock lock;
  refresh(range);
}

std::uint16_t nearestSlot(const Exposure& exposure, Range range) {
  return std::ranges::min(exposure.slots, {}, [range](std::uint16_t slot) {
    const Range held = exposedIn(slot).range;
    return held.joined(range).size() - held.size();
  });
}

}  // namespace
}  // namespace bufscope::agent::guard

using namespace bufscope::agent;
using namespace bufscope::agent::guard;

void bufscope_guard_expose(Exposure* exposure, Range range, guard::Use use) {
  if (range.isEmpty() || hasGivenUp() || isInsideGuards()) return;
  if (exposure->count == exposure->slots.size()) {
    widenExposed(nearestSlot(*exposure, range), range);
  } else if (const auto slot = listExposed({range, use})) {
    exposure->slots[exposure->count++] = *slot;
  } else {
    const Lock lock;
    fallBack(Limit::OutOfResources);
  }
  if (!needsCare(range)) return;
  tellOf(*exposure, {range, use});
  bringUpToDate(range);
}

void bufscope_guard_end_exposure(Exposure* exposure, bool transferred) {
  while (exposure->count > 0) {
    const std::uint16_t slot = exposure->slots[--exposure->count];
    const Exposed exposed = exposedIn(slot);
    unlistExposed(slot);
    if (!needsCare(exposed.range)) continue;
    // For guards that were set while the call was blocked. The others have been told.
    if (transferred) tellOf(*exposure, exposed);
    bringUpToDate(exposed.range);
  }
}

bool bufscope_guard_is_readable(const void* address, std::size_t size) {
  return isReadable(address, size);
}
