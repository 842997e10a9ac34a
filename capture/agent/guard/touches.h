#pragma once

#include "capture/agent/guard/guards.h"

namespace bufscope::agent::guard {

/// Tells the listener of `touch`, once for each owner that has not heard of it, unless it is the
/// agent's own. `code` is the instruction, or where the system call's wrapper returns to.
void tell(Touch touch, std::uintptr_t code);

}  // namespace bufscope::agent::guard
