#pragma once

#include "capture/agent/base/range.h"

namespace bufscope::agent {

/// Whether the kernel vouches that no load from there faults, as things stand. Never before Linux
/// 5.14.
bool canLoadFrom(Range range);

}  // namespace bufscope::agent
