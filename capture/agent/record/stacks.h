#pragma once

#include <cstdint>
#include <vector>

#include "capture/agent/base/thread_state.h"

namespace bufscope::agent {

inline constexpr std::size_t kMaxFrames = 48;

struct CapturedStack {
  std::uint32_t id = 0;
  bool insideDriver = false;  ///< The call is the driver's own business, and must not be recorded.
};

/// The id of the stack from `caller` outwards. Writes a Stack record if it is a new one.
CapturedStack captureStack(ThreadState& thread, Caller caller);

/// The id of the stack from the frame that is at `address` outwards, with no cache. The address is
/// one that a call returns to, or else that of an instruction which a signal has interrupted.
std::uint32_t captureStackFrom(std::uintptr_t address, bool interrupted);

/// A word on a thread's stack, and what it holds.
struct StackWord {
  const std::uintptr_t* address;
  std::uintptr_t value;
};
/// Inside the call that has `stack`: where the function whose frame holds `local` keeps its return
/// address. On ARM, stale copies of it may be among them. Empty if that frame was not unwound.
std::vector<StackWord> returnAddressesAround(const ThreadState& thread, std::uint32_t stack,
                                             std::uintptr_t local);

/// Likewise, where that frame ends. 0 if it was not unwound.
std::uintptr_t frameEndAround(const ThreadState& thread, std::uint32_t stack, std::uintptr_t local);

/// Whether this code's callers end short of the thread's own first frame. A fiber's stack may be an
/// array in a frame of that thread, with live frames below it.
bool isOnFiber(const ThreadState& thread);

/// How this code stands to the call that the thread was last known to be in.
enum class Nesting {
  Inside,
  InSignalHandler,
  Left,  ///< By an exception or a longjmp.
};
Nesting findNesting(const ThreadState& thread);

}  // namespace bufscope::agent
