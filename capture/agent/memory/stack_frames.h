#pragma once

#include <optional>
#include <vector>

#include "capture/agent/record/stacks.h"

// Tells when a function has returned whose local memory the device was given.
namespace bufscope::agent {

struct StackFrame {
  std::uintptr_t local = 0;
  std::vector<StackWord> returnAddresses;
};

/// Inside an OpenCL call with that stack. Empty unless the address is on this thread's stack.
std::optional<StackFrame> frameHolding(std::uintptr_t address, std::uint32_t stack);
bool isLeft(const StackFrame& frame);

}  // namespace bufscope::agent
