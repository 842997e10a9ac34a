#pragma once

#include "capture/agent/base/range.h"

namespace bufscope::agent::guard {

/// All that the kernel may touch for the request.
Range memoryOfIoctl(unsigned request, const void* argument);

}  // namespace bufscope::agent::guard
