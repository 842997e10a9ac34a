#include "capture/agent/guard/handler.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "capture/agent/guard/fault.h"
#include "capture/agent/guard/linkage.h"
#include "capture/agent/guard/lock.h"
#include "capture/agent/guard/mappings.h"
#include "capture/agent/guard/masks.h"
#include "capture/agent/guard/pages.h"
#include "capture/agent/guard/table.h"
#include "capture/agent/guard/touches.h"

namespace bufscope::agent::guard {
namespace {

constinit struct sigaction programAction {};
constinit bool isInstalled = false;
constinit pid_t ownProcess = 0;

struct LastFault {
  std::uintptr_t address = 0;
  std::uint64_t changes = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local LastFault lastFault;

bool permits(int protection, Access access) {
  if (access == Access::Store) return (protection & PROT_WRITE) != 0;
  if (access == Access::Fetch) return (protection & PROT_EXEC) != 0;
  return protection != PROT_NONE;
}

/// Whether a page that has no guard now may have had one when the thread faulted.
bool mayHaveRaced(std::uintptr_t address, Access access) {
  const LastFault last = std::exchange(lastFault, {address, protectionChanges()});
  if (last.changes == lastFault.changes) return false;
  if (last.address != address) return true;
  // Other threads may never stop changing guards, and a real crash must not be retried for ever.
  const auto now = askKernel(address);
  return !now || (now->range.begin <= address &&
                  permits(now->protection, access == Access::Unknown ? Access::Store : access));
}

/// Whether the instruction is to run again, because a guard is or may be what stopped it.
[[gnu::noinline]] bool letThrough(std::uintptr_t address, const ucontext_t& context) {
  Access access = accessOf(context, address);
  {
    const Lock lock;
    const std::optional<int> original = protectionUnderGuard(address);
    if (!original) return mayHaveRaced(address, access);
    // Only a store faults on a page that can be read. Anything else passes untold, as a load.
    if (access == Access::Unknown) {
      const auto now = askKernel(address);
      if (!now || now->protection != PROT_NONE) access = Access::Store;
    }
    if (!permits(*original, access)) return false;
  }
  const bool stores = access == Access::Store;
  if (stores || access == Access::Load)
    tell({.range = touchedBy(context, address), .stores = stores}, instructionOf(context));
  const Lock lock;
  openPage(address, stores);
  return true;
}

/// Leaves the signal pending until this handler has returned and SIGSEGV is not blocked.
void sendAgain(siginfo_t* info) {
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGSEGV);
  setKernelMask(SIG_BLOCK, &own);
  const long thread = syscall(SYS_gettid);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, SIGSEGV, info) != 0)
    syscall(SYS_tgkill, getpid(), thread, SIGSEGV);
}

/// Of the same signal at the same instruction, for a core file as it would have been.
void die(siginfo_t* info) {
  {
    const Lock lock;
    const struct sigaction byDefault {};
    sigaction(SIGSEGV, &byDefault, nullptr);
  }
  sendAgain(info);
}

void handle(int signal, siginfo_t* info, void* context);

/// The kernel picks the stack and restarts calls by the flags of the real action.
void installFor(const struct sigaction& program) {
  struct sigaction own {};
  own.sa_sigaction = handle;
  own.sa_mask = asynchronousSignals();
  own.sa_flags = SA_SIGINFO | SA_NODEFER | (program.sa_flags & (SA_ONSTACK | SA_RESTART));
  sigaction(SIGSEGV, &own, nullptr);
}

/// Does what the kernel would have done with the program's action.
[[gnu::noinline]] void passOn(siginfo_t* info, ucontext_t& context) {
  const bool isSent = info->si_code <= 0;
  if (sigismember(&context.uc_sigmask, kStandIn) == 1) {
    if (!isSent) return die(info);
    sigaddset(&context.uc_sigmask, SIGSEGV);
    return sendAgain(info);
  }

  struct sigaction action {};
  {
    const Lock lock;
    action = programAction;
    if ((action.sa_flags & SA_RESETHAND) != 0 && action.sa_handler != SIG_IGN)
      programAction.sa_handler = SIG_DFL;
  }
  if (action.sa_handler == SIG_IGN && isSent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return die(info);

  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&action.sa_mask, SIGSEGV);
  action.sa_mask = toKernelMask(action.sa_mask);
  sigorset(&action.sa_mask, &action.sa_mask, &context.uc_sigmask);
  setKernelMask(SIG_SETMASK, &action.sa_mask);
  // The kernel passes all three whatever the flags, and some old handlers rely on it.
  action.sa_sigaction(SIGSEGV, info, &context);
}

void handle(int /*signal*/, siginfo_t* info, void* context) {
  ucontext_t& interrupted = *static_cast<ucontext_t*>(context);
  const int saved = errno;
  const bool isGuards = info->si_code == SEGV_ACCERR &&
                        letThrough(reinterpret_cast<std::uintptr_t>(info->si_addr), interrupted);
  errno = saved;
  if (!isGuards) passOn(info, interrupted);
}

}  // namespace

void installHandler() {
  if (std::exchange(isInstalled, true)) return;
  sigaction(SIGSEGV, nullptr, &programAction);
  installFor(programAction);
}

void noteOwnProcess() { ownProcess = getpid(); }

}  // namespace bufscope::agent::guard

bool bufscope_guard_set_action(const struct sigaction* action, struct sigaction* old) {
  using namespace bufscope::agent::guard;
  if (isInsideGuards()) return false;
  const Lock lock;
  if (ownProcess != 0 && ownProcess != getpid()) {
    // The actions of a vfork's child are its own, but programAction is its parent's.
    sigaction(SIGSEGV, action, old);
    if (old->sa_sigaction == handle) *old = programAction;
    return true;
  }
  installHandler();
  *old = programAction;
  if (action != nullptr) {
    programAction = *action;
    installFor(programAction);
  }
  return true;
}
