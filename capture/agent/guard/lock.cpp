#include "capture/agent/guard/lock.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>

#include "capture/agent/guard/forks.h"
#include "capture/agent/guard/masks.h"

namespace bufscope::agent {
namespace guard {
namespace {

constinit std::mutex mutex;
/// The mask that the holder had.
constinit sigset_t outerMask{};
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned depth = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned depthForFork = 0;

void acquire() {
  if (depth > 0) {
    ++depth;
    return;
  }
  const sigset_t blocked = asynchronousSignals();
  sigset_t outer{};
  setKernelMask(SIG_BLOCK, &blocked, &outer);
  mutex.lock();
  depth = 1;
  outerMask = outer;
}

void release() {
  if (--depth > 0) return;
  const sigset_t outer = outerMask;
  mutex.unlock();
  setKernelMask(SIG_SETMASK, &outer);
}

}  // namespace

Lock::Lock() { acquire(); }

Lock::~Lock() {
  release();
  errno = errno_;
}

bool holdsLock() { return depth > 0; }

bool isInsideGuards() { return depth > depthForFork; }

sigset_t asynchronousSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, kStandIn})
    sigdelset(&signals, fault);
  return signals;
}

void setKernelMask(int how, const sigset_t* mask, sigset_t* old) {
  syscall(SYS_rt_sigprocmask, how, mask, old, _NSIG / 8);
}

}  // namespace guard

void lockGuardsForFork() {
  guard::acquire();
  ++guard::depthForFork;
}

void unlockGuardsAfterFork() {
  --guard::depthForFork;
  guard::release();
}

}  // namespace bufscope::agent
