#pragma once

#include <csignal>

// A thread that faults with SIGSEGV blocked is killed, so it must never be blocked. Where the
// program blocks it, a signal that Linux never sends is blocked in its place. The kernel then
// carries the program's wish through handlers, jumps, new threads and exec, as it does any mask.
namespace bufscope::agent::guard {

inline constexpr int kStandIn = SIGSTKFLT;

inline void setMember(sigset_t& mask, int signal, bool isMember) {
  (isMember ? sigaddset : sigdelset)(&mask, signal);
}

inline sigset_t toKernelMask(sigset_t mask) {
  setMember(mask, kStandIn, sigismember(&mask, SIGSEGV) == 1);
  sigdelset(&mask, SIGSEGV);
  return mask;
}

inline sigset_t toProgramMask(sigset_t mask) {
  if (sigismember(&mask, kStandIn) == 1) sigaddset(&mask, SIGSEGV);
  // Programs block these two only when they block nearly everything.
  setMember(mask, kStandIn, sigismember(&mask, SIGPWR) == 1);
  return mask;
}

}  // namespace bufscope::agent::guard
