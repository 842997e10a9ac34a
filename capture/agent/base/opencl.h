#pragma once

// For types and constants only: the agent reaches the driver through a Route, never by linking.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "capture/agent/base/opencl.h"

namespace bufscope::agent {

// From extensions that older headers lack.
inline constexpr cl_uint kCommandBufferQueues = 0x1294;
inline constexpr cl_uint kCommandBufferReferenceCount = 0x1296;
inline constexpr cl_uint kCommandBufferContext = 0x1299;

}  // namespace bufscope::agent
