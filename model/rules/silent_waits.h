// Waits that flush nothing: polling an event, and waiting for its callback.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "model/track/observer.h"
#include "model/track/process.h"

namespace bufscope {

struct SilentWait {
  CommandPtr awaited;
  Moment wait;  ///< A poll, or the call that sets the callback.
  bool hasEnded = false;
};

/// Finds the threads that poll a command again and again, and enqueue nothing meanwhile.
class PollingWaits {
 public:
  using OnWait = std::function<void(const SilentWait&)>;
  explicit PollingWaits(OnWait onWait) : onWait_(std::move(onWait)) {}

  void poll(const Call& call, const CommandPtr& command, bool isDone);
  /// The thread has enqueued or flushed something, so it was not only waiting.
  void goOn(ThreadId thread);
  void tick(const Process& process);
  void end(const Process& process);

 private:
  struct Spin {
    CommandPtr command;
    Moment first;
    Time latest = 0;
    std::uint64_t polls = 0;
    bool isTold = false;
  };

  void tell(Spin& spin, bool hasEnded);

  OnWait onWait_;
  std::map<std::pair<ThreadId, CallId>, Spin> spins_;
};

/// Finds the threads that set a callback on a command that is not flushed, and then wait for it.
/// Such a wait is no OpenCL call. It shows by the callback waking the thread, by the thread going
/// on right after it, or by the program hanging.
class CallbackWaits {
 public:
  using OnWait = std::function<void(const SilentWait&)>;
  explicit CallbackWaits(OnWait onWait) : onWait_(std::move(onWait)) {}

  void beginCall(const Process& process, const Call& call);
  void endCall(const Call& call);
  void beginCallback(const Call& callback);
  void end(const Process& process);

 private:
  struct Callback {
    SilentWait wait;
    Time ran = kOpenEnd;
    CallId run{};
    ThreadId runner{};
    std::uint64_t setsUserEvent = 0;
    bool threadMayWait = false;
  };
  struct Caller {
    Time idleSince = 0;  ///< kOpenEnd while it is in a call.
    std::deque<Callback> callbacks;
  };
  /// By the thread's times alone, a wait is believed only if its line never went on without it,
  /// and mostly went on right after it.
  struct Behaviour {
    std::optional<SilentWait> wait;
    bool wentOn = false;
    std::int64_t lead = 0;  ///< Of the times that it did so over those that it did not.
  };

  void resume(Caller& caller, Time now);
  /// The call has waited for user events, which such a callback may have set.
  void endWait(Caller& caller, const Call& call);

  OnWait onWait_;
  std::map<ThreadId, Caller> callers_;
  std::map<std::pair<ProcessId, StackId>, Behaviour> behaviours_;
};

}  // namespace bufscope
