#include "capture/agent/checks/emulation/late_writes.h"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <vector>

#include "capture/agent/base/locks.h"

namespace bufscope::agent {
namespace {

constexpr std::uint64_t kLongestHold = 50 * wire::kMillisecond;
constexpr std::size_t kMostHeld = 256;

struct Held {
  std::vector<GatePtr> gates;
  std::uint64_t since = 0;
  bool hasTimer = false;
};

constinit std::atomic<bool> anyHeld = false;
constinit std::atomic<bool> exiting = false;

/// Ends when nothing is held.
void* runTimer(void* /*unused*/) {
  for (;;) {
    const timespec pause{0, kLongestHold / 5};
    nanosleep(&pause, nullptr);
    {
      const TableLock lock;
      Held& held = immortal<Held>();
      held.hasTimer = !held.gates.empty() && !exiting;
      if (!held.hasTimer) return nullptr;
      if (wire::now() - held.since < kLongestHold) continue;
    }
    letWritesGo();
  }
}

bool startTimer() {
  const SyscallScope syscalls;
  // Registered after the driver's own handlers, so it runs before they tear the driver down.
  [[maybe_unused]] static const int registered = std::atexit([] {
    exiting = true;
    letWritesGo();
  });
  // The program's signals are not for this thread.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, runTimer, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) pthread_detach(thread);
  return started;
}

}  // namespace

GatePtr holdBackWrite(const Route& route, cl_context context) {
  GatePtr gate = exiting ? nullptr : Gate::make(route, context);
  if (!gate) return nullptr;
  bool hadTimer = false;
  bool full = false;
  {
    const TableLock lock;
    Held& held = immortal<Held>();
    if (held.gates.empty()) held.since = wire::now();
    held.gates.push_back(gate);
    anyHeld = true;
    full = held.gates.size() >= kMostHeld;
    hadTimer = std::exchange(held.hasTimer, true);
  }
  if (!hadTimer && !startTimer()) exiting = full = true;
  if (full) letWritesGo();
  return gate;
}

bool letsWritesWait(const Call& call) {
  using wire::Action;
  using wire::Api;
  const Action action = call.info().action;
  if (wire::enqueues(action)) return !call.blocks();
  if (call.api() == Api::clGetEventInfo || call.api() == Api::clGetEventProfilingInfo) return false;
  return action == Action::Query || action == Action::SetArgument || action == Action::Retain ||
         action == Action::Flush || action == Action::Create || call.api() == Api::clReleaseEvent;
}

void letWritesGo() {
  if (!anyHeld) return;
  std::vector<GatePtr> gates;
  {
    const TableLock lock;
    gates.swap(immortal<Held>().gates);
    anyHeld = false;
  }
  for (const GatePtr& gate : gates) gate->open();
}

void forgetWritesInChild() {
  anyHeld = false;
  exiting = true;
}

}  // namespace bufscope::agent
