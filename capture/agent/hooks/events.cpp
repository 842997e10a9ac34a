// Gets an event for every command, and keeps the agent's hold on it out of the program's sight.
#include <algorithm>

#include "capture/agent/base/readable.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/driver/queues.h"
#include "capture/agent/hooks/callbacks.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/memory/command.h"
#include "capture/agent/pipeline/follow.h"
#include "capture/agent/pipeline/followed_command.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/command_timer.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Field;

cl_command_queue queueOf(const Call& call) {
  if (call.info().action != Action::Replay) return call.argument<cl_command_queue>(0);
  const auto chosen =
      call.argument(0) != 0 ? readValue<cl_command_queue>(call.argument<void*>(1)) : std::nullopt;
  return chosen ? *chosen : queueOfCommandBuffer(call.argument(2));
}

}  // namespace

void enqueue(Call& call) {
  const wire::ApiInfo& info = call.info();
  if (!info.byPointer && (info.action == Action::Transfer || info.action == Action::Map ||
                          info.action == Action::Unmap))
    recordDriverCount(call, call.argument(1));

  cl_command_queue queue = queueOf(call);
  const QueueTraits traits = traitsOf(queue);
  const std::size_t index = call.indexOf(Field::Event);
  const bool givesEvent = index < info.arity;
  const bool shared = givesEvent && call.argument(index) != 0;
  const bool couldBeTimed =
      traits.profiled && BUFSCOPE_REAL(call.route(), clReleaseEvent) != nullptr &&
      BUFSCOPE_REAL(call.route(), clRetainEvent) != nullptr &&
      (shared || (givesEvent && info.parameterSlots[index].shape == wire::Shape::EventOut));
  const bool timed =
      couldBeTimed && chooseToTime(call.route(), queue, traits, call.stack(), shared);
  const WrappedCallback callback(call);
  FollowedCommand followed(call, queue, traits);
  cl_event event = nullptr;
  if (!shared && (timed || followed.needsEvent())) call.replace(index, &event);

  call.forward();
  if (shared && call.succeeded()) event = *call.argument<cl_event*>(index);
  followed.answered(event);
  if (!call.succeeded()) return;
  if (!shared && !timed && event != nullptr) BUFSCOPE_REAL(call.route(), clReleaseEvent)(event);

  if (call.api() == wire::Api::clEnqueueMapImage) {
    const auto pitch = [&](std::size_t at) {
      return readValue<std::size_t>(call.argument<void*>(at));
    };
    call.record().add(Field::DestinationRowPitch, pitch(6).value_or(0));
    call.record().add(Field::DestinationSlicePitch, pitch(7).value_or(0));
  }
  if (shared) call.record().add(Field::Event, event);
  if (couldBeTimed && !timed) call.record().add(Field::Flags, wire::kNotSampled);
  if (timed && event != nullptr &&
      (!shared || BUFSCOPE_REAL(call.route(), clRetainEvent)(event) == CL_SUCCESS)) {
    const TimedCommand command{&call.route(), event, nextCommandId(), shared};
    call.record().add(Field::Command, command.id);
    call.finish();  // Before any thread can record the times.
    timeCommand(queue, traits.outOfOrder, command);
  }
  if (call.blocks()) {
    call.finish();
    collectFinished();
  }
}

void waitForEvents(Call& call) {
  call.forward();
  std::span<const cl_event> ended;
  if (call.succeeded() || call.status() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    ended = {call.argument<const cl_event*>(1), call.argument<cl_uint>(0)};
    learnOfEvents(ended);
  }
  call.finish();
  std::ranges::for_each(ended, collectOrphan);
  collectFinished();
}

void finishQueue(Call& call) {
  const std::uint64_t lastEnqueued = lastCommandId();
  finishAndLearn(call);
  call.finish();
  // Commands that failed never get times, and only this clears them away.
  if (call.succeeded() && call.argument(0) != 0)
    collectRegardless(call.argument<cl_command_queue>(0), lastEnqueued);
  collectFinished();
}

void retainEvent(Call& call) {
  noteEventRetained(call.argument<cl_event>(0));
  call.forward();
}

void releaseEvent(Call& call) {
  noteEventReleased(call.argument<cl_event>(0));
  call.forward();
}

void getEventInfo(Call& call) {
  const InfoRequest request(call);
  getObjectInfo(call);
  auto* value = call.succeeded() ? request.answer<cl_int>() : nullptr;
  if (value == nullptr) return;
  if (request.name == CL_EVENT_REFERENCE_COUNT && holdsEvent(call.argument<cl_event>(0))) --*value;
  if (request.name != CL_EVENT_COMMAND_EXECUTION_STATUS) return;
  const auto event = call.argument<cl_event>(0);
  if (*value <= CL_COMPLETE) learnOfEvents({&event, 1});
  call.record().add(Field::Value, static_cast<std::uint32_t>(*value));
  call.finish();
  if (*value > CL_COMPLETE) return;
  collectOrphan(event);
  collectFinished();
}

}  // namespace bufscope::agent
