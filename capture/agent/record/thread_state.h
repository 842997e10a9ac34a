#pragma once

#include <cstdint>

#include "capture/agent/record/quick_clock.h"
#include "capture/wire/api.h"

namespace bufscope::agent {

struct Route;
struct StackCache;

struct ThreadState {
  // The call in progress, if activeFrame is not 0.
  std::uintptr_t activeFrame = 0;
  const Route* activeRoute = nullptr;
  wire::Api activeApi{};
  bool forwarding = false;  ///< The driver is working for the program, not for the agent.

  bool holdsMemoryLock = false;
  std::uint32_t callbackDepth = 0;
  std::uint32_t id = 0;
  std::uint32_t epoch = 0;  ///< The connection to which the thread has introduced itself.
  std::uintptr_t stackLow = 0;
  std::uintptr_t stackHigh = 0;
  std::uintptr_t outermostFrame = 0;  ///< The highest that unwinding has reached on its stack.
  StackCache* stacks = nullptr;
  QuickClock clock;

  bool stackHolds(std::uintptr_t address) const {
    return address >= stackLow && address < stackHigh;
  }
};

inline ThreadState& threadState() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local ThreadState state;
  return state;
}

/// Connects, and tells the recorder of this thread, if that is not done yet.
void prepareThread(ThreadState& thread);

}  // namespace bufscope::agent
