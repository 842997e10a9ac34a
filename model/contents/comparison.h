#pragma once

#include <functional>

#include "model/contents/contents.h"
#include "model/contents/value_type.h"

namespace bufscope {

/// How far two floating-point numbers may lie apart, in units in the last place (ULP).
struct Tolerance {
  /// No full-precision function of OpenCL C may be off by more than 16, on each of two drivers.
  static constexpr std::uint64_t kDefault = 32;
  /// For half, that is 4.
  static constexpr std::uint64_t kDefaultForHalf = 8;

  std::uint64_t of(const Component& component) const {
    return ulps.value_or(component.bytes == 2 ? kDefaultForHalf : kDefault);
  }
  /// Then a number near zero counts in the ULP of the buffer's typical value, since a difference of
  /// large numbers keeps their error. And a subnormal number may be zero.
  bool forgivesCancellation() const { return ulps.value_or(kDefault) >= kDefault; }

  std::optional<std::uint64_t> ulps;
};

/// One run's part in a comparison.
struct Side {
  Contents values;
  /// From before the launch. If both sides have them, only numbers that have changed count.
  Contents earlier;
};

struct Difference {
  std::uint64_t index = 0;
  std::size_t component = 0;
  std::uint64_t left = 0;  ///< The number's bits.
  std::uint64_t right = 0;
};

struct Comparison {
  std::optional<Difference> first;  ///< Beyond the tolerance, as are the next.
  std::uint64_t differing = 0;      ///< Elements.
  /// In ULP, of floating-point numbers. Infinite where only one is finite.
  double largestError = 0;
  double largestDistance = 0;  ///< The same as a plain difference, of those that agree.
};

struct ComparisonOptions {
  Tolerance tolerance;
  /// Asked of each pair of numbers whose bits differ.
  std::function<bool(const Difference&)> counts;
  /// Told of each that is beyond the tolerance.
  std::function<void(const Difference&)> onDifference;
  /// Under the default tolerance, floats agree within this distance too, as long as that is under a
  /// thousandth of the large ones among them.
  double inheritedError = 0;
  bool stopsAtFirst = false;
  std::stop_token stop;
};

/// As far as the shorter goes. Throws Error or Cancelled.
Comparison compare(const ValueType& type, const Side& left, const Side& right,
                   const ComparisonOptions& options);

struct Magnitude {
  double typicalUlp = 0;  ///< That of the median.
  double large = 0;       ///< All but a sixteenth are smaller.
};

/// For each component, among the distinct values of a sample of the results. Zeros if it has no
/// floats.
std::vector<Magnitude> magnitudesOf(const ValueType& type, const Side& side);
/// How many numbers lie between the two, plus one. 0 for two NaN, and for zeros of any sign.
double ulpsBetween(const Component& component, std::uint64_t left, std::uint64_t right);
/// "exact", "3 ULP", or "not finite".
std::string errorText(double ulps);

}  // namespace bufscope
