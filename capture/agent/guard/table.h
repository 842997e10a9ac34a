#pragma once

#include <optional>

#include "capture/agent/guard/guards.h"

// Who guards what, what is lifted, and what has been touched: all that decides a page's protection.
// Everything here needs the lock.
namespace bufscope::agent::guard {

void replaceGuards(std::uint64_t owner, std::span<const GuardedRange> ranges);
void cutGuards(Range range);
void dropAllGuards();

LiftId addLift(Range range, Allowed allowed);
void removeLift(LiftId lift);

/// Brings the protection of the pages that meet `range` up to date.
void refresh(Range range);

/// An owner that is yet to be told of such a touch of the page. It counts as told from now on.
std::optional<std::uint64_t> claimFault(std::uintptr_t address, bool stores);
/// Lets such touches of the page through, until its owners close it again.
void openPage(std::uintptr_t address, bool stores);
/// As claimFault. A system call leaves no page open, so what it was given is remembered apart.
std::optional<std::uint64_t> claimSystemCall(Range range, bool stores);

}  // namespace bufscope::agent::guard
