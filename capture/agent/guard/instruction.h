#pragma once

#include <array>
#include <cstdint>

#include "capture/agent/base/range.h"

// The bytes from a fault's address on that its instruction is sure to touch. That is one byte for
// all but the common moves and arithmetic. An access that began on the page before has fewer left
// than its width.
namespace bufscope::agent::guard {

enum class Access { Load, Store, Fetch, Unknown };

/// `registers` are in the order of their encoding. Reads nothing past the instruction.
Range touchedByX86(const std::uint8_t* code, const std::array<std::uint64_t, 16>& registers,
                   std::uintptr_t address);

/// `base` is the value of the register in bits 5 to 9.
Range touchedByArm64(std::uint32_t instruction, std::uint64_t base, std::uintptr_t address);
/// Known for plain, paired and vector loads and stores.
Access accessByArm64(std::uint32_t instruction);

}  // namespace bufscope::agent::guard
