#include "capture/agent/memory/stack_frames.h"

#include "capture/agent/base/range.h"
#include "capture/agent/base/safe_copy.h"

namespace bufscope::agent {

std::optional<StackFrame> frameHolding(std::uintptr_t address, std::uint32_t stack) {
  const ThreadState& thread = threadState();
  if (!thread.stackHolds(address) || !thread.stackHolds(thread.activeFrame)) return std::nullopt;
  return StackFrame{address, returnAddressAbove(thread, stack, address)};
}

bool isLeft(const StackFrame& frame) {
  const ThreadState& thread = threadState();
  if (thread.stackHolds(frame.local) && thread.stackHolds(thread.activeFrame) &&
      frame.local < thread.activeFrame && !isOnFiber(thread))
    return true;
  // Another function's frame may lie there by now.
  if (!frame.returnAddress) return false;
  std::uintptr_t word = 0;
  return !copySafely(&word, Range::of(frame.returnAddress->address, sizeof word)) ||
         word != frame.returnAddress->value;
}

}  // namespace bufscope::agent
