#include "capture/agent/pipeline/follow.h"

#include <algorithm>

#include "capture/agent/driver/queries.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/pipeline/allocations.h"
#include "capture/agent/pipeline/completion.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Api;

/// The queue of the last enqueue, unless something may have flushed it since.
constinit std::atomic<cl_command_queue> unflushed = nullptr;

/// Whether the queue is now sure to be empty, on a driver whose clFinish may return early.
bool makeSureOfFinish(const Call& call, const QueueTraits& traits, bool wasUnflushed) {
  if (!traits.finishMayReturnEarly || wasUnflushed) return true;
  if (!checkers().needExactCompletion) return false;
  cl_event marker = nullptr;
  const Route& route = call.route();
  if (BUFSCOPE_REAL(route, clEnqueueMarkerWithWaitList)(call.argument<cl_command_queue>(0), 0,
                                                        nullptr, &marker) != CL_SUCCESS)
    return false;
  BUFSCOPE_REAL(route, clWaitForEvents)(1, &marker);
  BUFSCOPE_REAL(route, clReleaseEvent)(marker);
  return true;
}

void completeEvents(std::span<const cl_event> events) {
  if (!followsMemory()) return;
  const SyscallScope syscalls;
  // Even with none in flight: another thread may be busy completing the last.
  const MemoryLock lock;
  Commands complete;
  for (cl_event event : events) learnOfEvent(event, complete);
  completeCommands(complete, true);
}

}  // namespace

void beforeHook(Call& call) {
  checkers().tell<&Checker::beforeCall>(&call);
  if (call.info().action == Action::Free || call.info().action == Action::QueuedFree) {
    followFree(call);
  } else if (call.info().action == Action::RecordTransfer ||
             call.info().action == Action::RecordLaunch) {
    const MemoryLock lock;
    for (const StoragePtr& storage : storagesRecordedBy(call))
      stopFollowing(*storage, wire::Limit::CommandBuffer);
  }
}

void afterHook(Call& call) {
  const Action action = call.info().action;
  const Api api = call.api();
  if (wire::enqueues(action) && call.succeeded() && !call.blocks())
    unflushed.store(call.argument<cl_command_queue>(0), std::memory_order_relaxed);
  else if (action != Action::SetArgument && api != Api::clReleaseEvent &&
           api != Api::clReleaseMemObject)
    unflushed.store(nullptr, std::memory_order_relaxed);
  checkers().tell<&Checker::afterCall>(call);
  if (!call.succeeded()) return;
  if (api == Api::clCreateUserEvent) {
    const MemoryLock lock;
    noteUserEvent(call.result<cl_event>(), true);
  } else if (api == Api::clSetUserEventStatus) {
    const MemoryLock lock;
    noteUserEvent(call.argument<cl_event>(0), false);
  } else if (action == Action::Allocate) {
    followAllocation(call);
  } else if (action == Action::SetArgument && api != Api::clSetKernelArg) {
    followPointerArgument(call);
  } else if (action == Action::SetExecInfo) {
    followExecInfo(call);
  }
}

void learnOfEvents(std::span<const cl_event> events) {
  if (threadState().callbackDepth == 0) checkers().tell<&Checker::beforeLearning>(events);
  completeEvents(events);
}

void learnByCallback(cl_event event, bool succeeded, const std::function<void()>& callback) {
  if (!followsMemory()) return callback();
  const std::function<void()> learn = [event, callback] {
    completeEvents({&event, 1});
    callback();
  };
  if (!succeeded || !checkers().any<&Checker::postponesCallback>(event, learn)) learn();
}

void learnIfComplete(const Route& route, cl_event event) {
  if (!checkers().needExactCompletion || !isAnyInFlight() || threadState().callbackDepth != 0)
    return;
  const auto getInfo = BUFSCOPE_REAL(route, clGetEventInfo);
  if (query<cl_int>(getInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE)
    learnOfEvents({&event, 1});
}

void finishAndLearn(Call& call) {
  if (!followsMemory()) return call.forward();
  const auto queue = call.argument<cl_command_queue>(0);
  const bool wasUnflushed = unflushed == queue;
  std::uint64_t ticket = 0;
  {
    const MemoryLock lock;
    ticket = lastTicket();
  }
  call.forward();
  if (!call.succeeded()) return;
  const SyscallScope syscalls;
  const bool forSure = makeSureOfFinish(call, traitsOf(queue), wasUnflushed);
  const MemoryLock lock;
  Commands complete;
  learnOfQueue(queue, ticket, complete);
  completeCommands(complete, forSure);
}

void learnOfDestruction(cl_mem memory) {
  if (!followsMemory()) return;
  const SyscallScope syscalls;
  const MemoryLock lock;
  const View* view = findView(memory);
  if (view == nullptr || view->storage->uses == 0) return;
  Commands complete;
  for (const CommandPtr& command : commandsInFlight())
    if (std::ranges::any_of(command->uses, [=](const Use& use) {
          return use.handle == memory || use.storage->handle == memory;
        }))
      learnOf(command, complete);
  completeCommands(complete, true);
}

void followExit() {
  if (!followsMemory() || MemoryLock::isHeldByThisThread()) return;
  const MemoryLock lock;
  checkers().tell<&Checker::onExit>();
}

void stopFollowingInChild() {
  if (!followsMemory()) return;
  const MemoryLock lock;
  checkers().tell<&Checker::onForkedChild>();
  // Any use of what it has inherited is a mistake already.
  abandon(commandsInFlight(), wire::Limit::None);
  for (const StoragePtr& storage : storagesAt({0, UINTPTR_MAX}))
    storage->stopWatching(wire::Limit::None);
}

}  // namespace bufscope::agent
