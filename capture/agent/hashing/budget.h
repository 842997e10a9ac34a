#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

// What checksums may cost: the first hand-overs at each call site are exact, and the rest share
// the part of the run's time that --budget allows. All need the memory lock.
namespace bufscope::agent {

/// How many bytes one pass over memory may read.
using Allowance = std::size_t;
inline constexpr Allowance kExact = SIZE_MAX;

/// As in wire::Checks, before the first hand-over.
void setBudget(std::optional<std::uint32_t> budget, bool thorough);

/// Counts a hand-over at this stack, and tells whether it is among the first there.
bool isEarlyHandOver(std::uint32_t stack);
Allowance allowance(bool early);
/// Whether a pass that only looks for waste fits into what the checks for mistakes leave over.
bool canSpare(std::size_t bytes);
/// For a pass that has just ended.
void spend(std::uint64_t nanoseconds, std::size_t bytes);

/// A pass has run out of its allowance.
void noteSampled();
void countCoverage(std::size_t handedOver, std::size_t compared);
void tellCoverage();

}  // namespace bufscope::agent
