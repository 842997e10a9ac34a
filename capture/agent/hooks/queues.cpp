// Turns profiling on for the program's queues, and hides that.

#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/signature.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/driver/queues.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/pipeline/follow.h"
#include "capture/agent/record/arguments.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/command_timer.h"

namespace bufscope::agent {
namespace {

using Properties = std::vector<cl_queue_properties>;

std::optional<QueueFacts> ifForced(cl_command_queue queue) {
  return withQueue(queue, [](const QueueFacts& facts) {
    return facts.forced ? std::optional(facts) : std::nullopt;
  });
}

std::optional<Properties> readProperties(const cl_queue_properties* list) {
  Properties properties;
  while (list != nullptr) {
    const auto value = readValue<cl_queue_properties>(list + properties.size());
    if (!value || properties.size() == kMaxProperties) return std::nullopt;
    properties.push_back(*value);
    if (properties.size() % 2 == 1 && *value == 0) break;
  }
  return properties;
}

/// The value of CL_QUEUE_PROPERTIES, which is added if it is not there.
cl_queue_properties& flagsIn(Properties& properties) {
  for (std::size_t i = 0; i + 1 < properties.size(); i += 2)
    if (properties[i] == CL_QUEUE_PROPERTIES) return properties[i + 1];
  const std::size_t end = properties.empty() ? 0 : properties.size() - 1;
  properties.resize(end + 3);
  properties[end] = CL_QUEUE_PROPERTIES;
  return properties[end + 1];
}

/// Some drivers give times whether profiling is on or not. A private queue shows what this one
/// does.
bool withholdsTimes(const Route& route, const QueueFacts& facts) {
  const auto create = BUFSCOPE_REAL(route, clCreateCommandQueue);
  const auto enqueueMarker = BUFSCOPE_REAL(route, clEnqueueMarkerWithWaitList);
  if (create == nullptr || enqueueMarker == nullptr || facts.device.version < 120) return true;
  cl_command_queue queue = create(facts.traits.context, facts.device.device, 0, nullptr);
  if (queue == nullptr) return true;
  bool withheld = true;
  cl_event marker = nullptr;
  if (enqueueMarker(queue, 0, nullptr, &marker) == CL_SUCCESS) {
    BUFSCOPE_REAL(route, clFinish)(queue);
    withheld = !query<cl_ulong>(BUFSCOPE_REAL(route, clGetEventProfilingInfo), marker,
                                CL_PROFILING_COMMAND_END);
    BUFSCOPE_REAL(route, clReleaseEvent)(marker);
  }
  BUFSCOPE_REAL(route, clReleaseCommandQueue)(queue);
  return withheld;
}

void answerProfilingInfo(Call& call) {
  call.begin();
  const auto event = call.argument<cl_event>(0);
  const auto getInfo = BUFSCOPE_REAL(call.route(), clGetEventInfo);
  const auto queue = event != nullptr
                         ? query<cl_command_queue>(getInfo, event, CL_EVENT_COMMAND_QUEUE)
                         : std::nullopt;
  auto facts = queue ? ifForced(*queue) : std::nullopt;
  if (!facts) return call.forward();

  if (!facts->driverWithholdsTimes && threadState().callbackDepth == 0) {
    facts->driverWithholdsTimes = withholdsTimes(call.route(), *facts);
    withQueue(*queue, [&](QueueFacts& kept) {
      return kept.driverWithholdsTimes = facts->driverWithholdsTimes;
    });
  }
  if (facts->driverWithholdsTimes.value_or(true))
    call.answer(CL_PROFILING_INFO_NOT_AVAILABLE);
  else
    call.forward();
}

}  // namespace

void createQueue(Call& call) {
  QueueFacts facts;
  const auto context = call.argument<cl_context>(0);
  for (const DeviceFacts& device : devicesOf(context))
    if (device.device == call.argument<cl_device_id>(1)) facts.device = device;

  const std::uint64_t original = call.argument(2);
  const bool takesList = call.api() != wire::Api::clCreateCommandQueue;
  const auto given = takesList ? readProperties(call.argument<const cl_queue_properties*>(2))
                               : std::optional(Properties());
  facts.given = given.value_or(Properties());
  Properties changed = facts.given;
  cl_queue_properties& flags = flagsIn(changed);
  if (!takesList) flags = original;
  facts.traits = {.profiled = (flags & CL_QUEUE_PROFILING_ENABLE) != 0,
                  .timesEveryCommand = facts.device.timesEveryCommand,
                  .outOfOrder = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
                  .finishMayReturnEarly = facts.device.finishMayReturnEarly,
                  .runsInWaits = facts.device.runsInWaits,
                  .version = facts.device.version,
                  .context = context};

  if (given && facts.device.mayForceProfiling && !facts.traits.profiled &&
      (flags & CL_QUEUE_ON_DEVICE) == 0) {
    flags |= CL_QUEUE_PROFILING_ENABLE;
    call.replace(2, takesList ? toWord(changed.data()) : flags);
    call.forwardTentatively();
    facts.forced = facts.traits.profiled = call.result() != 0;
    facts.traits.mayPause = facts.forced && facts.device.pausesProfiling;
    call.replace(2, original);
    if (!facts.forced) call.retry();
  } else {
    call.forward();
  }
  if (call.result() == 0) return;
  const TableLock lock;
  immortal<Queues>()[call.result<cl_command_queue>()] = std::move(facts);
}

void retainQueue(Call& call) {
  withQueue(call.argument<cl_command_queue>(0), [](auto& facts) { return ++facts.programsCount; });
  call.forward();
}

void releaseQueue(Call& call) {
  const auto queue = call.argument<cl_command_queue>(0);
  // Events of the agent's would keep the queue and its context alive.
  if (withQueue(queue, [](QueueFacts& facts) { return facts.programsCount-- == 1; }))
    collectFromReleased(queue);
  else
    collectFinished();
  call.forward();
}

void getQueueInfo(Call& call) {
  const InfoRequest request(call);
  const auto queue = call.argument<cl_command_queue>(0);
  const bool revealing =
      request.name == CL_QUEUE_PROPERTIES || request.name == CL_QUEUE_PROPERTIES_ARRAY;
  const auto facts = revealing ? ifForced(queue) : std::nullopt;
  if (!facts) return getObjectInfo(call);

  if (request.name == CL_QUEUE_PROPERTIES) {
    call.forward();
    auto* flags = request.answer<cl_command_queue_properties>();
    if (call.succeeded() && flags != nullptr) *flags &= ~cl_ulong{CL_QUEUE_PROFILING_ENABLE};
    return;
  }
  call.begin();
  // A driver that lacks the query, or keeps no list for this queue, has nothing to give away.
  const auto getInfo = BUFSCOPE_REAL(call.route(), clGetCommandQueueInfo);
  if (queryList<cl_queue_properties>(getInfo, queue, request.name).empty()) return call.forward();
  answerInfo(call, facts->given.data(), facts->given.size() * sizeof(cl_queue_properties));
}

void setQueueProperty(Call& call) {
  call.forward();
  if (!call.succeeded()) return;
  const auto changed = call.argument<cl_command_queue_properties>(1);
  const bool enabled = call.argument<cl_bool>(2) != 0;
  const bool wasForced = withQueue(call.argument<cl_command_queue>(0), [=](QueueFacts& facts) {
    if ((changed & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) facts.traits.outOfOrder = enabled;
    if ((changed & CL_QUEUE_PROFILING_ENABLE) == 0) return facts.forced;
    facts.traits.profiled = enabled;
    facts.traits.mayPause = facts.traits.isPaused = false;
    return std::exchange(facts.forced, false);
  });
  auto* previous = call.argument<cl_command_queue_properties*>(3);
  if (wasForced && previous != nullptr) *previous &= ~cl_ulong{CL_QUEUE_PROFILING_ENABLE};
}

void getProfilingInfo(Call& call) {
  answerProfilingInfo(call);
  // Some programs poll with it.
  const auto event = call.argument<cl_event>(0);
  if (call.succeeded() && call.argument(1) == CL_PROFILING_COMMAND_END)
    learnIfComplete(call.route(), event);
}

void createCommandBuffer(Call& call) {
  call.forward();
  const auto queue = readValue<cl_command_queue>(call.argument<void*>(1));
  if (call.result() == 0 || !queue) return;
  const TableLock lock;
  immortal<CommandBuffers>()[call.result()] = *queue;
}

}  // namespace bufscope::agent
