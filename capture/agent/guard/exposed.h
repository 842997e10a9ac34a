#pragma once

#include <optional>

#include "capture/agent/guard/guards.h"
#include "capture/agent/guard/linkage.h"

// The memory that system calls in progress have been given. A call lists its memory and then looks
// for guards near it; a guard is counted as near and then looks at the list. So at least one sees
// the other, and a call far from any guard takes no lock.
namespace bufscope::agent::guard {

struct Exposed {
  Range range;
  Use use{};
};

/// The slot that now holds it, unless all are taken.
std::optional<std::uint16_t> listExposed(Exposed exposed);
/// Makes the slot hold `range` too, and all between. Its use is then unknown.
void widenExposed(std::uint16_t slot, Range range);
Exposed exposedIn(std::uint16_t slot);
void unlistExposed(std::uint16_t slot);
void unlistAllExposed();

/// What system calls need of the page at `pages.begin`. Shortens `pages` to where that may change.
Allowed allowedForSystemCalls(Range& pages);

/// Needs the lock. `change` is 1 or -1.
void countNear(Range guarded, int change);
/// May be true with no guard on the range, but never false with one.
bool isNearGuard(Range range);

}  // namespace bufscope::agent::guard
