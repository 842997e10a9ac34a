#pragma once

#include <span>
#include <vector>

#include "capture/agent/base/opencl.h"
#include "capture/wire/record.h"

namespace bufscope::agent {

struct KernelArgument {
  cl_mem value = nullptr;  ///< Or a number that may look like a handle.
  wire::ArgumentUse declared = wire::ArgumentUse::Unknown;
  std::uintptr_t pointer = 0;  ///< In place of `value`, for shared memory.
};

struct KernelBindings {
  std::vector<KernelArgument> arguments;
  std::vector<std::uintptr_t> indirect;  ///< SVM that it reaches through other pointers.
};

// These take the memory lock.
void declareKernel(cl_kernel kernel, const std::vector<wire::ArgumentUse>& parameters);
void copyKernel(cl_kernel original, cl_kernel clone);
void bindArgument(cl_kernel kernel, cl_uint index, cl_mem value, std::uintptr_t pointer = 0);
void bindIndirect(cl_kernel kernel, std::span<const std::uintptr_t> pointers);

/// Needs the memory lock. Null for a kernel that has none.
const KernelBindings* bindingsOf(cl_kernel kernel);

}  // namespace bufscope::agent
