#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "capture/wire/snapshots.h"
#include "model/kernels/facts.h"

// What one launch does to its arguments, given its sizes and scalars.
namespace bufscope {

using wire::WorkSizes;

/// What clSetKernelArg was given.
struct ArgumentValue {
  bool operator==(const ArgumentValue&) const = default;

  std::uint64_t size = 0;  ///< 0 if it was never set.
  std::string bytes;       ///< The first of them. Empty for a null pointer, as for local memory.
};

enum class Likelihood : std::uint8_t {
  Never,
  Possible,  ///< It depends on data, or on more than was followed.
  Certain,
};

/// As the conditions of ParameterFacts.
struct ArgumentAccess {
  Likelihood loads{};
  Likelihood usesLoaded{};
  Likelihood usesOld{};
  Likelihood stores{};
  std::array<Likelihood, 3> imageCalls{};
  /// The offsets of bytes that the first work-item is sure to load and to store.
  std::optional<std::uint64_t> loadsAt;
  std::optional<std::uint64_t> storesAt;
};

/// One for each parameter, which is empty if that is undecided.
std::vector<std::optional<ArgumentAccess>> accessesOf(const KernelFacts& kernel,
                                                      const WorkSizes& sizes,
                                                      std::span<const ArgumentValue> arguments);

/// Offsets of bytes that some work-items are sure to load and to store through one parameter.
struct SampledOffsets {
  std::set<std::uint64_t> loads;
  std::set<std::uint64_t> stores;
};

/// One for each parameter, from work-items at the start, in the middle and at the end.
std::vector<SampledOffsets> sampleOffsets(const KernelFacts& kernel, const WorkSizes& sizes,
                                          std::span<const ArgumentValue> arguments);

}  // namespace bufscope
