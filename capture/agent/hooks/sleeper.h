#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <optional>

namespace bufscope::agent {

/// The thread that has set a callback, to see from that callback whether it waits for it.
class Sleeper {
 public:
  /// The calling thread.
  Sleeper();

  /// At the callback's start, as wire::kThreadMayWait.
  bool mayBeWaiting();
  /// At its end, as wire::kWokeThread.
  bool wasWoken() const;

 private:
  /// How often it has gone to sleep. Empty unless it is asleep now.
  std::optional<std::uint64_t> sleeps() const;
  /// With no timeout, and on no file: a timer or a camera would wake it at any time.
  bool awaitsThread() const;

  pid_t thread_;
  std::uintptr_t activeFrame_;  ///< The address of that in its ThreadState.
  clockid_t clock_{};           ///< Of its time on a processor.
  std::uint64_t timeAtSet_ = 0;
  std::optional<std::uint64_t> sleepsAtLook_;  ///< If only another thread can wake it.
};

}  // namespace bufscope::agent
