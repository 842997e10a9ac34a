#pragma once

#include "capture/agent/memory/creation.h"

namespace bufscope::agent {

/// Forwards the call, and gives the driver a copy of the array if one can be made.
void createOverCopy(Creation& creation);

}  // namespace bufscope::agent
