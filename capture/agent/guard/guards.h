#pragma once

#include <cstdint>
#include <span>

#include "capture/agent/base/range.h"

// Page guards, for --check access: they tell of the program's own loads and stores, and let each
// one go through. Only pages that lie wholly inside a range are guarded, and never a stack.
// Any thread may call these. The guards' lock is the last that the agent takes.
namespace bufscope::agent {

/// What passes without a touch being told.
enum class Allowed : std::uint8_t { Nothing, Loads, Everything };

struct GuardedRange {
  Range range;
  Allowed allowed{};
  bool operator==(const GuardedRange&) const = default;
};

/// Replaces the guards of `owner`, and closes the pages that its touches have opened. Where owners
/// overlap, the strictest holds and each is told. Does nothing while guards cannot be used.
void setGuards(std::uint64_t owner, std::span<const GuardedRange> ranges);
inline void dropGuards(std::uint64_t owner) { setGuards(owner, {}); }
/// Before the memory is freed or unmapped: takes every owner's guards off it for good.
void dropGuardsOn(Range range);

/// Lets the driver or the agent at memory, whatever guards it has now or gets later.
using LiftId = std::uint64_t;
LiftId liftGuards(Range range, Allowed allowed);
void endLift(LiftId lift);

struct Touch {
  std::uint64_t owner = 0;
  /// The bytes that the instruction is sure to touch, or those given to a system call.
  Range range;
  bool stores = false;
  bool bySystemCall = false;
  std::uint32_t stack = 0;  ///< Its innermost frame is the instruction, or the call.
};

/// Called on the thread that is about to touch the memory, with no lock of the guards' held, and
/// perhaps in a signal handler. A page tells of one load and one store until it is closed again.
void setTouchListener(void (*listener)(const Touch&));

}  // namespace bufscope::agent
