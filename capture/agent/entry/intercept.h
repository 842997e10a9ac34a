#pragma once

#include <cstdint>

#include "capture/agent/base/thread_state.h"
#include "capture/agent/driver/route.h"

namespace bufscope::agent {

/// Every way in ends here: records the call, runs its hook, and gives the driver's result.
std::uint64_t intercept(const Route& route, wire::Api api, std::uint64_t* arguments, Caller caller);

/// Whether a call is one that is being handled already, arriving by a second way in, or is made by
/// the loader, the driver or the agent on behalf of that one.
bool isNested(ThreadState& thread, const Route* route, wire::Api api, Caller caller);

}  // namespace bufscope::agent
