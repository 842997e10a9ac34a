// The program's own action for SIGSEGV, and its signal masks.
#include "capture/agent/guard/libc/signals.h"

#include "capture/agent/base/interpose.h"
#include "capture/agent/guard/linkage.h"
#include "capture/agent/guard/masks.h"

using namespace bufscope::agent::guard;

BUFSCOPE_INTERPOSE(int, sigaction, int signal, const struct sigaction* action,
                   struct sigaction* old) {
  // Copies, since the program's own may be in guarded memory.
  struct sigaction wanted {};
  struct sigaction before {};
  if (action != nullptr) wanted = *action;
  const struct sigaction* const given = action != nullptr ? &wanted : nullptr;
  if (signal != SIGSEGV || !bufscope_guard_set_action(given, &before)) {
    wanted.sa_mask = toKernelMask(wanted.sa_mask);
    if (BUFSCOPE_NEXT(sigaction)(signal, given, &before) != 0) return -1;
    before.sa_mask = toProgramMask(before.sa_mask);
  }
  if (old != nullptr) *old = before;
  return 0;
}

BUFSCOPE_INTERPOSE(int, __sigaction, int signal, const struct sigaction* action,
                   struct sigaction* old) {
  return interposed_sigaction(signal, action, old);
}

namespace {

constexpr int kBsdFlags = SA_RESTART;
constexpr int kSystemVFlags = static_cast<int>(SA_RESETHAND | SA_NODEFER);

sighandler_t setFaultHandler(sighandler_t handler, int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  if (flags == kBsdFlags) sigaddset(&action.sa_mask, SIGSEGV);
  struct sigaction old {};
  return interposed_sigaction(SIGSEGV, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

using SetMask = int (*)(int, const sigset_t*, sigset_t*);

int setMask(SetMask next, int how, const sigset_t* mask, sigset_t* old) {
  sigset_t wanted{};
  if (mask != nullptr) wanted = toKernelMask(*mask);
  // It is really blocked while one that was sent to the thread waits.
  if (how == SIG_UNBLOCK && sigismember(&wanted, kStandIn) == 1) sigaddset(&wanted, SIGSEGV);
  sigset_t before{};
  const int result = next(how, mask != nullptr ? &wanted : nullptr, &before);
  if (result == 0 && old != nullptr) *old = toProgramMask(before);
  return result;
}

/// The mask for a call that waits with one.
class WaitingMask {
 public:
  explicit WaitingMask(const sigset_t* mask) : given_(mask) {
    if (mask == nullptr || sigismember(mask, SIGSEGV) != 1) return;
    changed_ = toKernelMask(*mask);
    given_ = &changed_;
  }
  WaitingMask(const WaitingMask&) = delete;
  const sigset_t* get() const { return given_; }

 private:
  const sigset_t* given_;
  sigset_t changed_{};
};

__attribute__((constructor)) void start() { unblockFaults(); }

}  // namespace

#define SIGNAL(name, flags)                                                              \
  BUFSCOPE_INTERPOSE(sighandler_t, name, int signal, sighandler_t handler) {             \
    if (signal == SIGSEGV && handler != SIG_ERR) return setFaultHandler(handler, flags); \
    return BUFSCOPE_NEXT(name)(signal, handler);                                         \
  }

SIGNAL(signal, kBsdFlags)
SIGNAL(bsd_signal, kBsdFlags)
SIGNAL(ssignal, kBsdFlags)
SIGNAL(sysv_signal, kSystemVFlags)
SIGNAL(__sysv_signal, kSystemVFlags)

BUFSCOPE_INTERPOSE(int, sigprocmask, int how, const sigset_t* mask, sigset_t* old) {
  return setMask(BUFSCOPE_NEXT(sigprocmask), how, mask, old);
}

BUFSCOPE_INTERPOSE(int, pthread_sigmask, int how, const sigset_t* mask, sigset_t* old) {
  return setMask(BUFSCOPE_NEXT(pthread_sigmask), how, mask, old);
}

BUFSCOPE_INTERPOSE(int, sigsuspend, const sigset_t* mask) {
  return BUFSCOPE_NEXT(sigsuspend)(WaitingMask(mask).get());
}

// Handlers run under these masks too. Each follows some integers or pointers.
#define WAITS_AFTER_3(name)                                                                \
  BUFSCOPE_INTERPOSE(int, name, long a, long b, long c, const sigset_t* mask, long room) { \
    return BUFSCOPE_NEXT(name)(a, b, c, WaitingMask(mask).get(), room);                    \
  }
#define WAITS_AFTER_4(name)                                                             \
  BUFSCOPE_INTERPOSE(int, name, long a, long b, long c, long d, const sigset_t* mask) { \
    return BUFSCOPE_NEXT(name)(a, b, c, d, WaitingMask(mask).get());                    \
  }
#define WAITS_AFTER_5(name)                                                                     \
  BUFSCOPE_INTERPOSE(int, name, long a, long b, long c, long d, long e, const sigset_t* mask) { \
    return BUFSCOPE_NEXT(name)(a, b, c, d, e, WaitingMask(mask).get());                         \
  }

WAITS_AFTER_3(ppoll)
WAITS_AFTER_3(__ppoll_chk)
WAITS_AFTER_4(epoll_pwait)
WAITS_AFTER_4(epoll_pwait2)
WAITS_AFTER_5(pselect)

void bufscope::agent::guard::unblockFaults() {
  const SetMask next = BUFSCOPE_NEXT(pthread_sigmask);
  sigset_t mask{};
  if (next(SIG_BLOCK, nullptr, &mask) != 0 || sigismember(&mask, SIGSEGV) != 1) return;
  mask = toKernelMask(mask);
  next(SIG_SETMASK, &mask, nullptr);
}
