#include "capture/agent/follow/kernel_arguments.h"

#include <unordered_map>

#include "capture/agent/follow/follow.h"
#include "capture/agent/follow/memory_lock.h"

namespace bufscope::agent {
namespace {

/// Far above any device's CL_DEVICE_MAX_PARAMETER_SIZE.
constexpr cl_uint kMaxArguments = 4096;

/// An entry outlives its kernel until the address is reused.
struct Kernels : std::unordered_map<cl_kernel, std::vector<KernelArgument>> {};

}  // namespace

void declareKernel(cl_kernel kernel, const std::vector<wire::ArgumentUse>& parameters) {
  if (!followsMemory()) return;
  const MemoryLock lock;
  std::vector<KernelArgument>& arguments = immortal<Kernels>()[kernel];
  arguments.clear();
  for (const wire::ArgumentUse declared : parameters) arguments.push_back({nullptr, declared});
}

void copyKernel(cl_kernel original, cl_kernel clone) {
  if (!followsMemory()) return;
  const MemoryLock lock;
  const std::vector<KernelArgument> arguments = immortal<Kernels>()[original];
  immortal<Kernels>()[clone] = arguments;
}

void bindArgument(cl_kernel kernel, cl_uint index, cl_mem value) {
  if (!followsMemory() || index >= kMaxArguments) return;
  const MemoryLock lock;
  std::vector<KernelArgument>& arguments = immortal<Kernels>()[kernel];
  if (index >= arguments.size()) arguments.resize(index + 1);
  arguments[index].value = value;
}

const std::vector<KernelArgument>* argumentsOf(cl_kernel kernel) {
  const auto found = immortal<Kernels>().find(kernel);
  return found != immortal<Kernels>().end() ? &found->second : nullptr;
}

}  // namespace bufscope::agent
