#include "capture/agent/checks/snapshots/kept_launch.h"

#include "capture/agent/driver/queries.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/memory/storage.h"

namespace bufscope::agent {
namespace {

using wire::KeptArgument;
using wire::KeptLaunch;
using wire::KeptMemory;
using wire::NotKept;

/// Gives its index. A memory object that is given twice is kept once.
std::uint32_t addMemory(KeptMemory memory, KeptLaunch& launch) {
  if (memory.size > wire::kMaxKeptBytes) memory.notKept = NotKept::TooLarge;
  if (memory.size == 0) memory.notKept = NotKept::Unreadable;
  const auto known = std::ranges::find(launch.memories, memory.handle, &KeptMemory::handle);
  const auto index = static_cast<std::uint32_t>(known - launch.memories.begin());
  if (known == launch.memories.end())
    launch.memories.push_back(memory);
  else
    known->isDeclaredInput &= memory.isDeclaredInput;
  return index;
}

KeptMemory memoryOf(const KernelArgument& bound, const View& view) {
  KeptMemory memory{.handle = toWord(bound.value),
                    .storage = view.storage->id,
                    .origin = view.rows.begin,
                    .size = view.rows.bytes(),
                    .flags = view.flags,
                    .isDeclaredInput = bound.declared == wire::ArgumentUse::Reads,
                    // The driver may free it at any moment.
                    .notKept = view.held ? NotKept::None : NotKept::Unreadable};
  if (view.elementSize == 0) return memory;
  memory.imageType = CL_MEM_OBJECT_IMAGE2D;
  memory.extent = {view.rows.rowBytes / view.elementSize, view.rows.rows, view.rows.slices};
  return memory;
}

}  // namespace

void LaunchDescriber::afterCall(const Call& call) {
  using wire::Api;
  if (call.result() == 0) return;
  if (call.api() == Api::clSVMAlloc) {
    const MemoryLock lock;
    svm_.insert(call.result<std::uintptr_t>());
  } else if (call.info().result.field == wire::Field::Sampler) {
    const auto setting = [&call](cl_sampler_info name) {
      return query<cl_uint>(BUFSCOPE_REAL(call.route(), clGetSamplerInfo),
                            call.result<cl_sampler>(), name)
          .value_or(0);
    };
    const std::array settings{setting(CL_SAMPLER_NORMALIZED_COORDS),
                              setting(CL_SAMPLER_ADDRESSING_MODE), setting(CL_SAMPLER_FILTER_MODE)};
    const MemoryLock lock;
    samplers_[call.result()] = settings;
  }
}

std::uint32_t LaunchDescriber::addAllocation(Range allocation, KeptLaunch& launch) const {
  cl_mem handle = handleForSvm(allocation.begin);
  const View* view = findView(handle);
  return addMemory(
      {.handle = toWord(handle),
       .storage = view != nullptr ? view->storage->id : allocation.begin,
       .size = allocation.size(),
       .address = allocation.begin,
       .notKept = svm_.contains(allocation.begin) ? NotKept::None : NotKept::Unreadable},
      launch);
}

KeptArgument LaunchDescriber::argumentOf(const KernelArgument& bound, const ArgumentValue& value,
                                         KeptLaunch& launch) const {
  using enum KeptArgument::Kind;
  if (bound.pointer != 0) {
    const Range allocation = sharedAllocationAt(bound.pointer);
    if (allocation.isEmpty()) return {ForeignPointer};
    return {.kind = Memory,
            .memory = addAllocation(allocation, launch),
            .offset = bound.pointer - allocation.begin};
  }
  const View* view =
      bound.declared != wire::ArgumentUse::NotMemory ? findView(bound.value) : nullptr;
  if (view != nullptr) return {.kind = Memory, .memory = addMemory(memoryOf(bound, *view), launch)};
  if (const auto sampler = samplers_.find(toWord(bound.value)); sampler != samplers_.end())
    return {.kind = Sampler, .sampler = sampler->second};
  return {value.size == 0 ? Unset : value.bytes.empty() ? NoValue : Value, value.size, value.bytes};
}

KeptLaunch LaunchDescriber::describe(const KernelBindings& kernel,
                                     const wire::WorkSizes& sizes) const {
  KeptLaunch launch{kernel.name, sizes};
  for (std::size_t index = 0; index < kernel.arguments.size(); ++index) {
    const ArgumentValue value =
        index < kernel.values.size() ? kernel.values[index] : ArgumentValue();
    KeptArgument argument = argumentOf(kernel.arguments[index], value, launch);
    launch.arguments.push_back(std::move(argument));
  }
  for (const std::uintptr_t pointer : kernel.indirect)
    if (const Range allocation = sharedAllocationAt(pointer); !allocation.isEmpty())
      addAllocation(allocation, launch);
  return launch;
}

void describeImages(const Route& route, KeptLaunch& launch) {
  for (KeptMemory& memory : launch.memories) {
    if (memory.notKept != NotKept::None || memory.address != 0) continue;
    const auto handle = reinterpret_cast<cl_mem>(static_cast<std::uintptr_t>(memory.handle));
    const auto type =
        query<cl_mem_object_type>(BUFSCOPE_REAL(route, clGetMemObjectInfo), handle, CL_MEM_TYPE);
    if (type == cl_mem_object_type{CL_MEM_OBJECT_BUFFER}) continue;
    // A pipe, or an image of another API, whose shape the agent has not asked for.
    const auto format =
        type && memory.isImage()
            ? query<cl_image_format>(BUFSCOPE_REAL(route, clGetImageInfo), handle, CL_IMAGE_FORMAT)
            : std::nullopt;
    if (!type || !format) {
      memory.notKept = NotKept::Unreadable;
      continue;
    }
    memory.imageType = *type;
    memory.format = {format->image_channel_order, format->image_channel_data_type};
  }
}

}  // namespace bufscope::agent
