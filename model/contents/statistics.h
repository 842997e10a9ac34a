#pragma once

#include <span>

#include "model/contents/contents.h"
#include "model/contents/value_type.h"

// Figures on contents that are in memory. `component` is one of the type's, or empty for all.
namespace bufscope {

struct Statistics {
  std::uint64_t finite = 0;  ///< The next three are of these.
  double least = 0;
  double most = 0;
  double mean = 0;
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
};

Statistics statisticsOf(const Contents& contents, const ValueType& type,
                        std::optional<std::size_t> component, const std::stop_token& stop);

/// Bins of one width. Those of integers hold equally many values each.
struct Bins {
  Bins() = default;
  Bins(double least, double most, bool ofIntegers);

  double from = 0;
  double width = 1;
  std::size_t count = 1;
};

/// Numbers outside the bins count in the first or the last, and those that are not finite in none.
std::vector<std::uint64_t> histogramOf(const Contents& contents, const ValueType& type,
                                       std::optional<std::size_t> component, const Bins& bins,
                                       const std::stop_token& stop);

}  // namespace bufscope
