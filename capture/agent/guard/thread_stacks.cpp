#include "capture/agent/guard/thread_stacks.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/agent/base/thread_state.h"
#include "capture/agent/guard/linkage.h"
#include "capture/agent/guard/lock.h"
#include "capture/agent/guard/table.h"

namespace bufscope::agent::guard {
namespace {

struct Exemption {
  bool isSettled = false;
  Range stack;
  LiftId lift = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Exemption own;

void endExemption(void* /*unused*/) {
  const Lock lock;
  cutGuards(own.stack);
  removeLift(own.lift);
}

void exempt(Range stack) {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, endExemption);
    return made;
  }();
  pthread_setspecific(key, &own);
  const Lock lock;
  own = {true, stack, addLift(stack, Allowed::Everything)};
}

}  // namespace

void exemptOwnStack() {
  const ThreadState& thread = threadState();
  if (own.isSettled || thread.stackHigh == 0) return;
  own.isSettled = true;
  if (syscall(SYS_gettid) != getpid()) exempt({thread.stackLow, thread.stackHigh});
}

}  // namespace bufscope::agent::guard

void bufscope_guard_thread_started() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* low = nullptr;
  std::size_t size = 0;
  if (pthread_attr_getstack(&attributes, &low, &size) == 0)
    bufscope::agent::guard::exempt(bufscope::agent::Range::of(low, size));
  pthread_attr_destroy(&attributes);
}
