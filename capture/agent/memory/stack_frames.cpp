#include "capture/agent/memory/stack_frames.h"

#include <algorithm>

#include "capture/agent/base/range.h"
#include "capture/agent/base/safe_copy.h"
#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

std::optional<StackFrame> frameHolding(std::uintptr_t address, std::uint32_t stack) {
  const ThreadState& thread = threadState();
  if (!thread.stackHolds(address) || !thread.stackHolds(thread.activeFrame)) return std::nullopt;
  StackFrame frame{address, returnAddressesAround(thread, stack, address)};
  if (frame.returnAddresses.empty() && address >= thread.activeFrame)
    checkers().tell<&Checker::onBlindSpot>(wire::Limit::FrameNotUnwound);
  return frame;
}

bool isLeft(const StackFrame& frame) {
  const ThreadState& thread = threadState();
  if (thread.stackHolds(frame.local) && thread.stackHolds(thread.activeFrame) &&
      frame.local < thread.activeFrame && !isOnFiber(thread))
    return true;
  // Another function's frame may lie there by now. A live one may change all but one of these.
  return !frame.returnAddresses.empty() &&
         std::ranges::none_of(frame.returnAddresses, [](StackWord saved) {
           std::uintptr_t word = 0;
           return copySafely(&word, Range::of(saved.address, sizeof word)) && word == saved.value;
         });
}

}  // namespace bufscope::agent
