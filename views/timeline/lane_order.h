#pragma once

#include <QString>
#include <array>
#include <cstdint>
#include <vector>

#include "views/shared/overview.h"

namespace bufscope {

enum class LaneOrder : std::uint8_t { Creation, Name, Size, Finding, CopiedBytes, Maps, Lifetime };
inline constexpr std::array<const char*, 7> kLaneOrderNames{
    "creation", "name", "size", "worst finding", "copied bytes", "maps", "lifetime"};

/// The indices of the overview's buffers: names from A, and amounts from the largest.
std::vector<std::size_t> sortedBuffers(const Overview& overview, LaneOrder order);

}  // namespace bufscope
