#pragma once

#include <functional>
#include <memory>

#include "capture/agent/base/opencl.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/driver/route.h"

// The agent's own events and callbacks. No lock of the agent's may be held.
namespace bufscope::agent {

/// Keeps the calls that this thread makes from being taken for the program's.
class OwnCalls {
 public:
  explicit OwnCalls(const Route& route)
      : active_(threadState(), wire::Api::Opaque, {0, reinterpret_cast<std::uintptr_t>(this + 1)},
                &route) {}

 private:
  ActiveCall active_;
};

/// Runs `then`, on any thread, when the command has ended. It is told whether that succeeded.
void whenDone(const Route& route, cl_event event, std::function<void(bool)> then);

/// A user event, which holds back the commands that wait for it.
class Gate {
 public:
  /// Null if the driver has none to give.
  static std::shared_ptr<Gate> make(const Route& route, cl_context context);
  Gate(const Route& route, cl_event event) : route_(route), event_(event) {}
  Gate(const Gate&) = delete;
  ~Gate();

  cl_event event() const { return event_; }
  void open() const;

 private:
  const Route& route_;
  cl_event event_;
};
using GatePtr = std::shared_ptr<Gate>;

}  // namespace bufscope::agent
