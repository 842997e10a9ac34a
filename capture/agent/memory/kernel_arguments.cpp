#include "capture/agent/memory/kernel_arguments.h"

#include <unordered_map>

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/memory_lock.h"

namespace bufscope::agent {
namespace {

/// Far above any device's CL_DEVICE_MAX_PARAMETER_SIZE.
constexpr cl_uint kMaxArguments = 4096;

/// An entry outlives its kernel until the address is reused.
struct Kernels : std::unordered_map<cl_kernel, KernelBindings> {};

}  // namespace

void declareKernel(cl_kernel kernel, std::string_view name, std::uint64_t build,
                   const std::vector<wire::ArgumentUse>& parameters) {
  if (!followsMemory()) return;
  const MemoryLock lock;
  std::vector<KernelArgument>& arguments =
      (immortal<Kernels>()[kernel] = {std::string(name), build}).arguments;
  for (const wire::ArgumentUse declared : parameters) arguments.push_back({nullptr, declared});
}

void copyKernel(cl_kernel original, cl_kernel clone) {
  if (!followsMemory()) return;
  const MemoryLock lock;
  const KernelBindings bindings = immortal<Kernels>()[original];
  immortal<Kernels>()[clone] = bindings;
}

void bindArgument(cl_kernel kernel, cl_uint index, cl_mem value, std::uintptr_t pointer) {
  if (!followsMemory() || index >= kMaxArguments) return;
  const MemoryLock lock;
  std::vector<KernelArgument>& arguments = immortal<Kernels>()[kernel].arguments;
  if (index >= arguments.size()) arguments.resize(index + 1);
  arguments[index].value = value;
  arguments[index].pointer = pointer;
}

void bindValue(cl_kernel kernel, cl_uint index, std::size_t size, const void* bytes) {
  if (!checkers().needArgumentValues || index >= kMaxArguments) return;
  const MemoryLock lock;
  std::vector<ArgumentValue>& values = immortal<Kernels>()[kernel].values;
  if (index >= values.size()) values.resize(index + 1);
  values[index].size = size;
  values[index].bytes.assign(static_cast<const char*>(bytes), bytes != nullptr ? size : 0);
}

void bindIndirect(cl_kernel kernel, std::span<const std::uintptr_t> pointers) {
  const MemoryLock lock;
  immortal<Kernels>()[kernel].indirect.assign(pointers.begin(), pointers.end());
}

const KernelBindings* bindingsOf(cl_kernel kernel) {
  const auto found = immortal<Kernels>().find(kernel);
  return found != immortal<Kernels>().end() ? &found->second : nullptr;
}

}  // namespace bufscope::agent
