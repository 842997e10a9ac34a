#pragma once

#include <ucontext.h>

#include "capture/agent/guard/instruction.h"

// What each processor's signal context says of a fault.
namespace bufscope::agent::guard {

Access accessOf(const ucontext_t& context, std::uintptr_t address);
/// 0 if unknown.
std::uintptr_t instructionOf(const ucontext_t& context);
/// For a load or a store at `address`.
Range touchedBy(const ucontext_t& context, std::uintptr_t address);

}  // namespace bufscope::agent::guard
