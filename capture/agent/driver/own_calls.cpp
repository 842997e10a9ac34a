#include "capture/agent/driver/own_calls.h"

#include "capture/agent/base/locks.h"
#include "capture/agent/driver/queries.h"

namespace bufscope::agent {
namespace {

struct Continuation {
  const Route& route;
  std::function<void(bool)> then;
};

void onDone(cl_event /*event*/, cl_int status, void* data) {
  const SyscallScope syscalls;
  const OwnCalls own(static_cast<Continuation*>(data)->route);
  const std::unique_ptr<Continuation> continuation(static_cast<Continuation*>(data));
  continuation->then(status == CL_COMPLETE);
}

}  // namespace

void whenDone(const Route& route, cl_event event, std::function<void(bool)> then) {
  // If the driver refuses, it is never freed: the command may still be using what it holds.
  BUFSCOPE_REAL(route, clSetEventCallback)
  (event, CL_COMPLETE, onDone, new Continuation{route, std::move(then)});
}

GatePtr Gate::make(const Route& route, cl_context context) {
  cl_event event = BUFSCOPE_REAL(route, clCreateUserEvent)(context, nullptr);
  return event != nullptr ? std::make_shared<Gate>(route, event) : nullptr;
}

Gate::~Gate() {
  const OwnCalls own(route_);
  BUFSCOPE_REAL(route_, clReleaseEvent)(event_);
}

void Gate::open() const {
  const OwnCalls own(route_);
  BUFSCOPE_REAL(route_, clSetUserEventStatus)(event_, CL_COMPLETE);
}

}  // namespace bufscope::agent
