#pragma once

#include "capture/agent/range.h"

namespace bufscope::agent {

/// Copies memory that may have been unmapped, even meanwhile. False if any of it cannot be read.
bool copySafely(void* to, Range from);

}  // namespace bufscope::agent
