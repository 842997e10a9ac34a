#pragma once

#include <cerrno>
#include <csignal>

namespace bufscope::agent::guard {

/// Protects all the guards' state. Signals wait while it is held, since their handlers may touch
/// guarded memory. A thread may take it twice, and then must have left the state whole. Keeps
/// errno.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  ~Lock();

 private:
  int errno_ = errno;
};

bool holdsLock();
/// Whether this is the guards' own code, whose calls to libc must be passed straight on. Other
/// people's fork handlers run with the lock held, but are not.
bool isInsideGuards();

/// Every signal but those that a fault raises.
sigset_t asynchronousSignals();
/// sigprocmask, with no stand-in.
void setKernelMask(int how, const sigset_t* mask, sigset_t* old = nullptr);

}  // namespace bufscope::agent::guard
