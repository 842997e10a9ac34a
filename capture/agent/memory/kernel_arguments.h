#pragma once

#include <span>
#include <string>
#include <vector>

#include "capture/agent/base/opencl.h"
#include "capture/wire/record.h"

namespace bufscope::agent {

struct KernelArgument {
  cl_mem value = nullptr;  ///< Or a number that may look like a handle.
  wire::ArgumentUse declared = wire::ArgumentUse::Unknown;
  std::uintptr_t pointer = 0;  ///< In place of `value`, for shared memory.
};

/// What clSetKernelArg was given.
struct ArgumentValue {
  std::size_t size = 0;
  std::string bytes;  ///< Empty for a null pointer.
};

struct KernelBindings {
  std::string name;
  std::uint64_t build = 0;
  std::vector<KernelArgument> arguments;
  std::vector<ArgumentValue> values;     ///< Only under Checkers::needArgumentValues.
  std::vector<std::uintptr_t> indirect;  ///< SVM that it reaches through other pointers.
};

// These take the memory lock.
void declareKernel(cl_kernel kernel, std::string_view name, std::uint64_t build,
                   const std::vector<wire::ArgumentUse>& parameters);
void copyKernel(cl_kernel original, cl_kernel clone);
void bindArgument(cl_kernel kernel, cl_uint index, cl_mem value, std::uintptr_t pointer = 0);
void bindValue(cl_kernel kernel, cl_uint index, std::size_t size, const void* bytes);
void bindIndirect(cl_kernel kernel, std::span<const std::uintptr_t> pointers);

/// Needs the memory lock. Null for a kernel that has none.
const KernelBindings* bindingsOf(cl_kernel kernel);

}  // namespace bufscope::agent
