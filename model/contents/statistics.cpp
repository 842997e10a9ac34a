#include "model/contents/statistics.h"

#include <algorithm>
#include <cmath>

#include "model/data/error.h"

namespace bufscope {
namespace {

/// Calls `visit(value, times)`. Narrow numbers are counted first, which is many times faster.
template <typename Visit>
void forEachValue(const Contents& contents, const ValueType& type,
                  std::optional<std::size_t> chosen, const std::stop_token& stop, Visit visit) {
  constexpr std::uint64_t kBetweenLooks = 1 << 18;
  const std::uint64_t count = type.countIn(contents.size());
  for (std::size_t each = 0; each < type.components.size() && count > 0; ++each) {
    if (chosen.value_or(each) != each) continue;
    const Component component = type.components[each];
    const bool isCounted = component.bytes <= 2 && count >= kBetweenLooks;
    std::vector<std::uint32_t> times(isCounted ? 1 << 8 * component.bytes : 0);
    const char* element = contents.bytes().data() + type.start;
    for (std::uint64_t index = 0; index < count; ++index, element += type.size) {
      if (index % kBetweenLooks == 0 && stop.stop_requested()) throw Cancelled();
      if (isCounted)
        ++times[component.bitsIn(element)];
      else
        visit(component.valueIn(element), 1);
    }
    for (std::size_t bits = 0; bits < times.size(); ++bits)
      if (times[bits] != 0) visit(component.valueOf(bits), times[bits]);
  }
}

}  // namespace

Statistics statisticsOf(const Contents& contents, const ValueType& type,
                        std::optional<std::size_t> component, const std::stop_token& stop) {
  // So that the sum of the largest doubles stays finite.
  constexpr double kScale = 0x1p-32;
  Statistics found{.least = HUGE_VAL, .most = -HUGE_VAL};
  double sum = 0;
  forEachValue(contents, type, component, stop, [&](double value, std::uint32_t times) {
    if (!std::isfinite(value)) {
      (std::isnan(value) ? found.nans : found.infinities) += times;
      return;
    }
    found.finite += times;
    found.least = std::min(found.least, value);
    found.most = std::max(found.most, value);
    sum += value * kScale * times;
  });
  if (found.finite == 0) return {.nans = found.nans, .infinities = found.infinities};
  found.mean = sum / static_cast<double>(found.finite) / kScale;
  return found;
}

Bins::Bins(double least, double most, bool ofIntegers) : from(least) {
  constexpr double kMostBins = 128;
  const double even = most / kMostBins - least / kMostBins;
  if (ofIntegers) {
    width = std::floor(even) + 1;
    count = static_cast<std::size_t>((most - least) / width) + 1;
  } else if (even > 0) {
    width = even;
    count = static_cast<std::size_t>(kMostBins);
  }
}

std::vector<std::uint64_t> histogramOf(const Contents& contents, const ValueType& type,
                                       std::optional<std::size_t> component, const Bins& bins,
                                       const std::stop_token& stop) {
  std::vector<std::uint64_t> counts(bins.count);
  const auto last = static_cast<double>(bins.count - 1);
  forEachValue(contents, type, component, stop, [&](double value, std::uint32_t times) {
    if (std::isfinite(value))
      counts[static_cast<std::size_t>(std::clamp((value - bins.from) / bins.width, 0.0, last))] +=
          times;
  });
  return counts;
}

}  // namespace bufscope
