#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// Experiments on one kind of memory that came out alike: each mix of the values in its sets.
struct Row {
  wire::AliasExperiment first;  ///< For the kind and the outcome.
  std::set<std::uint64_t> sizes;
  std::set<std::uint64_t> alignments;     ///< Of the array. Empty if the driver allocates.
  std::set<std::uint64_t> sizeMultiples;  ///< Only for a buffer on an array.
  std::string which;  ///< The sets in words, where they are less than all that were tried.
  // The median of those that were timed, in nanoseconds for each MiB.
  std::optional<std::uint64_t> mapCost;
  std::optional<std::uint64_t> unmapCost;
};

std::vector<Row> rowsOf(const wire::ProbeResult& result);

/// "buffer", "image", "svm" or "import".
std::string objectName(const wire::AliasExperiment& experiment);
/// "USE_HOST_PTR", "plain", "coarse-grained".
std::string allocationName(const wire::AliasExperiment& experiment);
/// "aliased", "copied" or "unknown".
std::string nameOf(wire::Sharing sharing);
/// Nanoseconds as a number of microseconds.
std::string microsecondsText(std::uint64_t nanoseconds);

}  // namespace bufscope::probe
