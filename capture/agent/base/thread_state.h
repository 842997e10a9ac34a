#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "capture/agent/base/quick_clock.h"
#include "capture/agent/base/signature.h"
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
  std::uint64_t calls = 0;
  std::array<char, 16> name{};  ///< As the recorder knows it.
  std::uintptr_t stackLow = 0;
  std::uintptr_t stackHigh = 0;
  std::uintptr_t outermostFrame = 0;  ///< The highest that unwinding has reached on its stack.
  StackCache* stacks = nullptr;
  QuickClock clock;
  /// Pages, with when they were found readable.
  std::array<std::pair<std::uintptr_t, std::uint64_t>, 8> readablePages{};

  bool stackHolds(std::uintptr_t address) const {
    return address >= stackLow && address < stackHigh;
  }
};

inline ThreadState& threadState() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local ThreadState state;
  return state;
}

/// Marks the thread as inside a call, or with no arguments as back in the program's code.
class ActiveCall {
 public:
  ActiveCall(ThreadState& thread, wire::Api api = {}, Caller caller = {},
             const Route* route = nullptr)
      : thread_(thread),
        frame_(std::exchange(thread.activeFrame, caller.stackPointer)),
        route_(std::exchange(thread.activeRoute, route)),
        api_(std::exchange(thread.activeApi, api)),
        forwarding_(std::exchange(thread.forwarding, false)) {}
  ActiveCall(const ActiveCall&) = delete;
  ~ActiveCall() {
    thread_.activeFrame = frame_;
    thread_.activeRoute = route_;
    thread_.activeApi = api_;
    thread_.forwarding = forwarding_;
  }

 private:
  ThreadState& thread_;
  std::uintptr_t frame_;
  const Route* route_;
  wire::Api api_;
  bool forwarding_;
};

}  // namespace bufscope::agent
