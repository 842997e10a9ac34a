#pragma once

#include <span>

#include "capture/agent/base/opencl.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/record/call.h"

// What the agent does for a call beyond recording its arguments and forwarding it.
// Each hook forwards or answers the call once.
namespace bufscope::agent {

void runHook(Call& call);

// contexts.cpp
void getPlatformIds(Call& call);
void createContext(Call& call);

// queues.cpp
void createQueue(Call& call);
void retainQueue(Call& call);
void releaseQueue(Call& call);
void getQueueInfo(Call& call);
void setQueueProperty(Call& call);
void getProfilingInfo(Call& call);
void createCommandBuffer(Call& call);

// memory.cpp
void createMemory(Call& call);
void retainMemory(Call& call);
void releaseMemory(Call& call);
void setMemoryDestructor(Call& call);
void getMemoryInfo(Call& call);
/// Adds the driver's count of a memory object that the program holds and has passed to this call.
void recordDriverCount(Call& call, std::uint64_t memory);

// programs.cpp
void createProgram(Call& call);
void buildProgram(Call& call);
void getProgramInfo(Call& call);
void getBuildInfo(Call& call);
void getKernelArgumentInfo(Call& call);
/// The Field::Build of what it was last built from, or 0.
std::uint64_t buildOf(cl_program program);

// kernels.cpp
void createKernel(Call& call);
void createAllKernels(Call& call);
void setKernelArgument(Call& call);
void setExecInfo(Call& call);

// events.cpp
void enqueue(Call& call);
void waitForEvents(Call& call);
void finishQueue(Call& call);
void retainEvent(Call& call);
void releaseEvent(Call& call);
void getEventInfo(Call& call);

/// Empty if it cannot be read.
template <typename T>
std::span<const T> listArgument(const Call& call, std::size_t countIndex, std::size_t index) {
  const auto* list = call.argument<const T*>(index);
  const auto count = call.argument<cl_uint>(countIndex);
  return isReadable(list, count * sizeof(T)) ? std::span(list, count) : std::span<const T>();
}

/// For clGet...Info: the last three parameters are a size, the value and the size needed.
struct InfoRequest {
  explicit InfoRequest(const Call& call)
      : name(call.argument<std::uint32_t>(call.info().arity - 4)),
        size(call.argument<std::size_t>(call.info().arity - 3)),
        value(call.argument<void*>(call.info().arity - 2)),
        sizeOut(call.argument<std::size_t*>(call.info().arity - 1)) {}

  /// The answer of a call that succeeded, if the program asked for it and not just for its size.
  template <typename T>
  T* answer() const {
    return size >= sizeof(T) ? static_cast<T*>(value) : nullptr;
  }

  std::uint32_t name;
  std::size_t size;
  void* value;
  std::size_t* sizeOut;
};

/// Answers a clGet...Info call with `size` bytes, by the rules that all of them share.
void answerInfo(Call& call, const void* bytes, std::size_t size);
/// Forwards a clGet...Info call: with exact counts, and noting the handles that it gives out.
void getObjectInfo(Call& call);

}  // namespace bufscope::agent
