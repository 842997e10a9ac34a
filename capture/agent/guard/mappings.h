#pragma once

#include <optional>

#include "capture/agent/base/range.h"

// How memory is protected, as the kernel has it. All of this needs the lock.
namespace bufscope::agent::guard {

struct Mapping {
  Range range;
  int protection = 0;
};

/// The mapping that holds `address`, or else the next one, which is empty if there is none. Nothing
/// if the kernel cannot be asked.
std::optional<Mapping> askKernel(std::uintptr_t address);

/// How the program has protected the start of `range`, none of which has a guard in force, and how
/// far that goes. A hole and the main thread's stack count as PROT_NONE. Mostly from a cache.
std::optional<Mapping> originalMapping(Range range);
void forgetMappings(Range range);

}  // namespace bufscope::agent::guard
