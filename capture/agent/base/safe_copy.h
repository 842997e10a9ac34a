#pragma once

#include <span>

#include "capture/agent/base/range.h"

namespace bufscope::agent {

/// Copies memory that may have been unmapped, even meanwhile. False if any of it cannot be read.
bool copySafely(void* to, Range from);
/// The same for several pieces, which land one after another.
inline constexpr std::size_t kMostPieces = 64;
bool gatherSafely(char* to, std::span<const Range> pieces);

}  // namespace bufscope::agent
