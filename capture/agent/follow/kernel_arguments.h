#pragma once

#include <vector>

#include "capture/agent/opencl.h"
#include "capture/wire/record.h"

namespace bufscope::agent {

struct KernelArgument {
  cl_mem value = nullptr;  ///< Or a number that may look like a handle.
  wire::ArgumentUse declared = wire::ArgumentUse::Unknown;
};

// These take the memory lock.
void declareKernel(cl_kernel kernel, const std::vector<wire::ArgumentUse>& parameters);
void copyKernel(cl_kernel original, cl_kernel clone);
void bindArgument(cl_kernel kernel, cl_uint index, cl_mem value);

/// Needs the memory lock. Null for a kernel that has none.
const std::vector<KernelArgument>* argumentsOf(cl_kernel kernel);

}  // namespace bufscope::agent
