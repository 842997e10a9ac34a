#pragma once

#include <cstdint>

#include "capture/wire/api.h"

namespace bufscope::agent {

/// What code at `caller` would have bound `api` to without the agent, or null.
void* findHidden(wire::Api api, std::uintptr_t caller);

}  // namespace bufscope::agent
