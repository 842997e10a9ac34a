#pragma once

#include <optional>

#include "model/kernels/build_input.h"

namespace bufscope {

inline constexpr const char* kBitcodeFile = "unit.bc";

/// Writes kBitcodeFile, or says why not. Clang sees the unit's files, its own two headers, and
/// nothing else of this machine.
std::optional<wire::UnknownCode> compileToBitcode(const BuildUnit& unit);

}  // namespace bufscope
