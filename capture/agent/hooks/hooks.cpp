#include "capture/agent/hooks/hooks.h"

#include <cstring>

#include "capture/agent/hooks/callbacks.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/pipeline/follow.h"
#include "capture/agent/record/command_timer.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Api;
using Hook = void (*)(Call&);

void forward(Call& call) { call.forward(); }

void forwardWithCallback(Call& call) {
  const WrappedCallback callback(call);
  call.forward();
}

/// An event of the agent's may be all that keeps the object alive.
void releaseObject(Call& call) {
  collectFinished();
  call.forward();
}

constexpr Hook hookByName(Api api) {
  switch (api) {
    // clang-format off
    case Api::clGetPlatformIDs: return getPlatformIds;
    case Api::clRetainCommandQueue: return retainQueue;
    case Api::clReleaseCommandQueue: return releaseQueue;
    case Api::clGetCommandQueueInfo: return getQueueInfo;
    case Api::clSetCommandQueueProperty: return setQueueProperty;
    case Api::clGetEventProfilingInfo: return getProfilingInfo;
    case Api::clRetainMemObject: return retainMemory;
    case Api::clGetMemObjectInfo: return getMemoryInfo;
    case Api::clReleaseMemObject: return releaseMemory;
    case Api::clSetMemObjectDestructorCallback:
    case Api::clSetMemObjectDestructorAPPLE: return setMemoryDestructor;
    case Api::clBuildProgram:
    case Api::clCompileProgram: return buildProgram;
    case Api::clGetProgramInfo: return getProgramInfo;
    case Api::clGetProgramBuildInfo: return getBuildInfo;
    case Api::clGetKernelArgInfo: return getKernelArgumentInfo;
    case Api::clCreateKernelsInProgram: return createAllKernels;
    case Api::clSetKernelArg: return setKernelArgument;
    case Api::clWaitForEvents: return waitForEvents;
    case Api::clFinish: return finishQueue;
    case Api::clRetainEvent: return retainEvent;
    case Api::clReleaseEvent: return releaseEvent;
    case Api::clGetEventInfo: return getEventInfo;
    case Api::clGetContextInfo:
    case Api::clGetImageInfo:
    case Api::clGetSamplerInfo:
    case Api::clGetKernelInfo:
    case Api::clGetCommandBufferInfoKHR: return getObjectInfo;
    default: return nullptr;
      // clang-format on
  }
}

constexpr Hook hookByCreated(wire::Field created) {
  switch (created) {
    // clang-format off
    case wire::Field::Context: return createContext;
    case wire::Field::Queue: return createQueue;
    case wire::Field::Memory: return createMemory;
    case wire::Field::Program: return createProgram;
    case wire::Field::Kernel: return createKernel;
    case wire::Field::CommandBuffer: return createCommandBuffer;
    default: return nullptr;
      // clang-format on
  }
}

constexpr Hook hookFor(Api api) {
  const wire::ApiInfo& info = wire::infoOf(api);
  if (const Hook hook = hookByName(api)) return hook;
  if (const Hook hook = hookByCreated(info.result.field)) return hook;
  if (wire::enqueues(info.action)) return enqueue;
  if (info.action == Action::Release) return releaseObject;
  if (info.action == Action::SetExecInfo) return setExecInfo;
  for (const wire::Parameter& parameter : info.parameters())
    if (parameter.field == wire::Field::Callback) return forwardWithCallback;
  return forward;
}

bool asksForCount(cl_uint name) {
  return name == CL_CONTEXT_REFERENCE_COUNT || name == CL_QUEUE_REFERENCE_COUNT ||
         name == CL_MEM_REFERENCE_COUNT || name == CL_SAMPLER_REFERENCE_COUNT ||
         name == CL_PROGRAM_REFERENCE_COUNT || name == CL_KERNEL_REFERENCE_COUNT ||
         name == CL_EVENT_REFERENCE_COUNT || name == kCommandBufferReferenceCount;
}

bool asksForHandle(cl_uint name) {
  return name == CL_QUEUE_CONTEXT || name == CL_QUEUE_DEVICE_DEFAULT || name == CL_MEM_CONTEXT ||
         name == CL_MEM_ASSOCIATED_MEMOBJECT || name == CL_IMAGE_BUFFER ||
         name == CL_SAMPLER_CONTEXT || name == CL_PROGRAM_CONTEXT || name == CL_KERNEL_CONTEXT ||
         name == CL_KERNEL_PROGRAM || name == CL_EVENT_COMMAND_QUEUE || name == CL_EVENT_CONTEXT ||
         name == kCommandBufferQueues || name == kCommandBufferContext;
}

}  // namespace

void runHook(Call& call) {
  static constexpr auto kHooks = [] {
    std::array<Hook, wire::kApiLimit> hooks{};
    for (std::size_t id = 0; id < hooks.size(); ++id) hooks[id] = hookFor(static_cast<Api>(id));
    return hooks;
  }();
  const bool follows = followsMemory();
  if (follows) beforeHook(call);
  kHooks[wire::indexOf(call.api())](call);
  if (follows) afterHook(call);
}

void answerInfo(Call& call, const void* bytes, std::size_t size) {
  const InfoRequest request(call);
  if (request.value != nullptr && request.size < size) return call.answer(CL_INVALID_VALUE);
  call.answer(CL_SUCCESS);
  if (request.value != nullptr && size > 0) std::memcpy(request.value, bytes, size);
  if (request.sizeOut != nullptr) *request.sizeOut = size;
}

void getObjectInfo(Call& call) {
  const InfoRequest request(call);
  if (asksForCount(request.name)) collectAllFinished();
  call.forward();
  if (!call.succeeded() || !asksForHandle(request.name)) return;
  if (void* const* handle = request.answer<void*>())
    call.record().add(wire::Field::Obtained, *handle);
}

}  // namespace bufscope::agent
