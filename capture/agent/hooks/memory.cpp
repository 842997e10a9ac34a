// Describes memory objects, and reads the driver's count of them wherever that is safe.
#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/checks/dmabuf/imports.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/hooks/callbacks.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/pipeline/memory_objects.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/command_timer.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

using wire::Field;

struct MemoryFacts {
  std::uint32_t programsCount = 1;
  bool hasDestructor = false;
};

/// Only what the program holds is here, so that no dead handle is ever queried.
struct Memories : std::unordered_map<std::uint64_t, MemoryFacts> {};

void onDestroyed(cl_mem memory, void* /*userData*/) {
  RecordBuilder record;
  record.add(Field::Memory, memory);
  record.emit(wire::Kind::Destroyed);
  followDestruction(memory);
}

void describeImage(Call& call, cl_mem image, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) {
    return query<std::size_t>(BUFSCOPE_REAL(call.route(), clGetImageInfo), image, name).value_or(0);
  };
  const bool rowsAreLayers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const bool slicesAreLayers = type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  RecordBuilder& record = call.record();
  record.add(Field::ElementSize, size(CL_IMAGE_ELEMENT_SIZE));
  record.add(Field::Extent, size(CL_IMAGE_WIDTH));
  record.add(Field::Extent, size(rowsAreLayers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT));
  record.add(Field::Extent, size(slicesAreLayers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH));
  record.add(Field::SourceRowPitch, size(CL_IMAGE_ROW_PITCH));
  if (const auto format = query<cl_image_format>(BUFSCOPE_REAL(call.route(), clGetImageInfo), image,
                                                 CL_IMAGE_FORMAT)) {
    record.add(Field::ChannelOrder, format->image_channel_order);
    record.add(Field::ChannelType, format->image_channel_data_type);
  }
}

/// For every kind whose size and origin the creating call's plain arguments do not give.
void describe(Call& call, cl_mem memory, const Import& import) {
  const auto getInfo = BUFSCOPE_REAL(call.route(), clGetMemObjectInfo);
  const auto type =
      query<cl_mem_object_type>(getInfo, memory, CL_MEM_TYPE).value_or(CL_MEM_OBJECT_BUFFER);
  RecordBuilder& record = call.record();
  record.add(Field::Type, type);
  const std::size_t size = query<std::size_t>(getInfo, memory, CL_MEM_SIZE).value_or(0);
  // An import may ask for the whole of its memory, and the driver may say no more than that.
  record.add(Field::Size, size == 0 || size == SIZE_MAX ? import.size() : size);
  if (call.api() == wire::Api::clCreateSubBuffer)
    record.add(Field::Offset, call.argument<const cl_buffer_region*>(3)->origin);
  if (type == CL_MEM_OBJECT_BUFFER || type == CL_MEM_OBJECT_PIPE) return;

  describeImage(call, memory, type);
  const bool hasDescriptor = call.api() == wire::Api::clCreateImage ||
                             call.api() == wire::Api::clCreateImageWithProperties;
  if (!hasDescriptor) return;
  const auto* descriptor = call.argument<const cl_image_desc*>(call.indexOf(Field::Pointer) - 1);
  if (descriptor != nullptr) record.add(Field::Parent, descriptor->buffer);
}

void addDriverCount(Call& call, std::uint64_t memory) {
  const auto handle = reinterpret_cast<cl_mem>(static_cast<std::uintptr_t>(memory));
  const auto getInfo = BUFSCOPE_REAL(call.route(), clGetMemObjectInfo);
  if (threadState().callbackDepth != 0) return;
  if (const auto count = query<cl_uint>(getInfo, handle, CL_MEM_REFERENCE_COUNT))
    call.record().add(Field::DriverCount, *count);
}

/// Gives the entry as `change` leaves it, if the program held the object.
template <typename Change>
std::optional<MemoryFacts> update(std::uint64_t memory, Change change) {
  const TableLock lock;
  const auto found = immortal<Memories>().find(memory);
  if (found == immortal<Memories>().end()) return std::nullopt;
  change(found->second);
  const MemoryFacts facts = found->second;
  if (facts.programsCount == 0) immortal<Memories>().erase(found);
  return facts;
}

}  // namespace

void createMemory(Call& call) {
  Import import(call);
  const std::optional<wire::Fact> copy = createAndFollow(call);
  const auto memory = call.result<cl_mem>();
  if (memory == nullptr) return;
  import.finish(call);
  if (call.api() != wire::Api::clCreateBuffer) describe(call, memory, import);

  const auto setDestructor = BUFSCOPE_REAL(call.route(), clSetMemObjectDestructorCallback);
  const bool hasDestructors =
      call.api() == wire::Api::clCreateSubBuffer || versionOf(call.argument<cl_context>(0)) >= 110;
  if (setDestructor != nullptr && hasDestructors) setDestructor(memory, onDestroyed, nullptr);
  if (copy) {
    call.finish();
    const MemoryLock lock;
    tell(*copy);
  }
  const TableLock lock;
  immortal<Memories>()[call.result()] = {};
}

void recordDriverCount(Call& call, std::uint64_t memory) {
  if (!update(memory, [](MemoryFacts&) {})) return;
  collectFinished();
  addDriverCount(call, memory);
}

void retainMemory(Call& call) {
  if (update(call.argument(0), [](MemoryFacts& facts) { ++facts.programsCount; })) {
    collectFinished();
    addDriverCount(call, call.argument(0));
  }
  call.forward();
}

void releaseMemory(Call& call) {
  const auto left = update(call.argument(0), [](MemoryFacts& facts) { --facts.programsCount; });
  // Where events hold their buffers, the program may now wait for its destructor with no call
  // that would let the agent drop them.
  if (left && left->programsCount == 0 && left->hasDestructor)
    collectRegardless(nullptr);
  else
    collectFinished();
  if (left) addDriverCount(call, call.argument(0));
  if (left && left->programsCount == 0) followRelease(call, call.argument<cl_mem>(0));
  call.forward();
}

void getMemoryInfo(Call& call) {
  const InfoRequest request(call);
  getObjectInfo(call);
  void** pointer =
      call.succeeded() && request.name == CL_MEM_HOST_PTR ? request.answer<void*>() : nullptr;
  if (pointer != nullptr) *pointer = programsPointer(call.argument<cl_mem>(0), *pointer);
  auto* flags =
      call.succeeded() && request.name == CL_MEM_FLAGS ? request.answer<cl_mem_flags>() : nullptr;
  if (flags != nullptr) *flags = programsFlags(call.argument<cl_mem>(0), *flags);
}

void setMemoryDestructor(Call& call) {
  update(call.argument(0), [](MemoryFacts& facts) { facts.hasDestructor = true; });
  const WrappedCallback callback(call);
  call.forward();
}

}  // namespace bufscope::agent
