#pragma once

#include "capture/agent/record/call.h"

namespace bufscope::agent {

/// Wraps the pointer that clGetExtensionFunctionAddress or its ForPlatform form has given out.
void wrapExtensionFunction(Call& call);

}  // namespace bufscope::agent
