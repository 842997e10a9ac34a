// New threads, whose stacks must be known before an array on one is given to OpenCL.
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "capture/agent/base/interpose.h"
#include "capture/agent/guard/libc/signals.h"
#include "capture/agent/guard/linkage.h"

namespace {

template <typename Result>
struct Start {
  Result (*function)(void*);
  void* argument;

  static Start* make(Result (*function)(void*), void* argument) {
    auto* start = static_cast<Start*>(std::malloc(sizeof(Start)));
    if (start != nullptr) *start = {function, argument};
    return start;
  }

  static Result run(void* made) {
    bufscope::agent::guard::unblockFaults();
    bufscope_guard_thread_started();
    const Start start = *static_cast<Start*>(made);
    std::free(made);
    // A tail call, which leaves no frame in the thread's stacks.
    return start.function(start.argument);
  }
};

/// libc calls a timer's function on a thread of its own making, with every signal blocked.
struct TimerCall {
  void (*function)(sigval);
  sigval value;

  static void run(sigval made) {
    bufscope::agent::guard::unblockFaults();
    bufscope_guard_thread_started();
    const TimerCall call = *static_cast<TimerCall*>(made.sival_ptr);
    call.function(call.value);
  }
};

}  // namespace

BUFSCOPE_INTERPOSE(int, pthread_create, pthread_t* thread, const pthread_attr_t* attributes,
                   void* (*function)(void*), void* argument) {
  auto* start = Start<void*>::make(function, argument);
  if (start == nullptr) return EAGAIN;
  const int error = BUFSCOPE_NEXT(pthread_create)(thread, attributes, Start<void*>::run, start);
  if (error != 0) std::free(start);
  return error;
}

BUFSCOPE_INTERPOSE(int, thrd_create, thrd_t* thread, thrd_start_t function, void* argument) {
  auto* start = Start<int>::make(function, argument);
  if (start == nullptr) return thrd_nomem;
  const int outcome = BUFSCOPE_NEXT(thrd_create)(thread, Start<int>::run, start);
  if (outcome != thrd_success) std::free(start);
  return outcome;
}

BUFSCOPE_INTERPOSE(int, timer_create, clockid_t clock, sigevent* event, timer_t* timer) {
  if (event == nullptr || event->sigev_notify != SIGEV_THREAD)
    return BUFSCOPE_NEXT(timer_create)(clock, event, timer);
  // Kept for good: a call may still be on its way when the timer has been deleted.
  auto* call = static_cast<TimerCall*>(std::malloc(sizeof(TimerCall)));
  if (call == nullptr) return -1;
  *call = {event->sigev_notify_function, event->sigev_value};
  sigevent changed = *event;
  changed.sigev_notify_function = TimerCall::run;
  changed.sigev_value.sival_ptr = call;
  const int result = BUFSCOPE_NEXT(timer_create)(clock, &changed, timer);
  if (result != 0) std::free(call);
  return result;
}
