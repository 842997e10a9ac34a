#include "model/contents/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/data/error.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct FloatFormat {
  int fractionBits;
  int leastExponent;
};

FloatFormat formatOf(const Component& component) {
  return component.bytes == 2   ? FloatFormat{10, -14}
         : component.bytes == 4 ? FloatFormat{23, -126}
                                : FloatFormat{52, -1022};
}

class Comparer {
 public:
  Comparer(const ValueType& type, const Side& left, const Side& right,
           const ComparisonOptions& options)
      : type_(type),
        left_(left),
        right_(right),
        options_(options),
        onlyChanged_(!left.earlier.isEmpty() && !right.earlier.isEmpty()),
        hasUnion_(std::ranges::adjacent_find(type.components,
                                             [](const Component& first, const Component& next) {
                                               return next.offset < first.offset + first.bytes;
                                             }) != type.components.end()) {}

  Comparison run() {
    constexpr std::uint64_t kBlockBytes = 8 * wire::kChunkBytes;
    const std::uint64_t count = type_.countIn(std::min(left_.values.size(), right_.values.size()));
    const std::uint64_t step = std::max<std::uint64_t>(kBlockBytes / type_.size, 1);
    for (std::uint64_t first = 0; first < count && !isDone(); first += step) {
      if (options_.stop.stop_requested()) throw Cancelled();
      compareBlock(first, std::min(step, count - first));
    }
    return result_;
  }

 private:
  bool isDone() const { return options_.stopsAtFirst && result_.first; }

  void compareBlock(std::uint64_t first, std::uint64_t count) {
    const std::uint64_t offset = type_.offsetOf(first);
    const std::uint64_t size = count * type_.size;
    if (left_.values.surelyEquals(right_.values, offset, size) ||
        (onlyChanged_ && left_.values.surelyEquals(left_.earlier, offset, size) &&
         right_.values.surelyEquals(right_.earlier, offset, size)))
      return;
    const std::string_view left = left_.values.read(offset, size, rooms_[0]);
    const std::string_view right = right_.values.read(offset, size, rooms_[1]);
    if (left == right) return;
    const char* oldLeft =
        onlyChanged_ ? left_.earlier.read(offset, size, rooms_[2]).data() : nullptr;
    const char* oldRight =
        onlyChanged_ ? right_.earlier.read(offset, size, rooms_[3]).data() : nullptr;

    for (std::uint64_t index = 0; index < count && !isDone(); ++index) {
      const std::uint64_t at = index * type_.size;
      bool differs = false;
      for (std::size_t each = 0; each < type_.components.size(); ++each) {
        const Component& component = type_.components[each];
        const Difference pair{first + index, each, component.bitsIn(&left[at]),
                              component.bitsIn(&right[at])};
        if (pair.left == pair.right ||
            (onlyChanged_ &&
             !isResult(pair, component.bitsIn(oldLeft + at), component.bitsIn(oldRight + at))) ||
            (options_.counts && !options_.counts(pair)) || agree(component, pair))
          continue;
        differs = true;
        if (!result_.first) result_.first = pair;
        if (options_.onDifference) options_.onDifference(pair);
      }
      result_.differing += differs ? 1 : 0;
    }
  }

  bool isResult(const Difference& pair, std::uint64_t oldLeft, std::uint64_t oldRight) const {
    const std::uint64_t changed = (pair.left ^ oldLeft) | (pair.right ^ oldRight);
    if (!hasUnion_) return changed != 0;
    // A narrow member leaves the rest of a wide one as it was.
    for (std::uint64_t byte = 0xff; byte != 0; byte <<= 8)
      if ((changed & byte) != 0 && ((pair.left ^ pair.right) & byte) != 0) return true;
    return false;
  }

  bool agree(const Component& component, const Difference& pair) {
    const Tolerance& tolerance = options_.tolerance;
    const double apart = std::abs(component.valueOf(pair.left) - component.valueOf(pair.right));
    // write_imagef may round either way.
    if (!component.isFloat()) return component.isNormalized && tolerance.ulps != 0 && apart <= 1;
    double error = ulpsBetween(component, pair.left, pair.right);
    const auto limit = static_cast<double>(tolerance.of(component));
    bool isInherited = false;
    if (error > 1 && error != kInfinity && tolerance.forgivesCancellation()) {
      if (magnitudes_.empty()) magnitudes_ = magnitudesOf(type_, left_);
      const auto [typicalUlp, large] = magnitudes_[pair.component];
      const bool isFlushed =
          apart < std::ldexp(1.0, formatOf(component).leastExponent) &&
          (component.valueOf(pair.left) == 0 || component.valueOf(pair.right) == 0);
      if (typicalUlp != 0) error = std::min(error, std::ceil(apart / typicalUlp));
      if (isFlushed) error = 1;
      isInherited = !tolerance.ulps && apart <= std::min(options_.inheritedError, large / 1024);
    }
    result_.largestError = std::max(result_.largestError, error);
    if (error > limit && !isInherited) return false;
    if (error != 0) result_.largestDistance = std::max(result_.largestDistance, apart);
    return true;
  }

  const ValueType& type_;
  const Side& left_;
  const Side& right_;
  const ComparisonOptions& options_;
  bool onlyChanged_;
  bool hasUnion_;
  std::array<std::string, 4> rooms_;
  std::vector<Magnitude> magnitudes_;
  Comparison result_;
};

}  // namespace

double ulpsBetween(const Component& component, std::uint64_t left, std::uint64_t right) {
  const double first = component.valueOf(left);
  const double second = component.valueOf(right);
  if (first == second || (std::isnan(first) && std::isnan(second))) return 0;
  if (!std::isfinite(first) || !std::isfinite(second)) return kInfinity;
  const std::uint64_t sign = std::uint64_t{1} << (8 * component.bytes - 1);
  const auto [low, high] = std::minmax({left & ~sign, right & ~sign});
  return static_cast<double>(((left ^ right) & sign) == 0 ? high - low : high + low);
}

std::vector<Magnitude> magnitudesOf(const ValueType& type, const Side& side) {
  constexpr std::uint64_t kPlaces = 64;
  const std::uint64_t count = type.countIn(side.values.size());
  const std::uint64_t run = std::max<std::uint64_t>(wire::kChunkBytes / type.size, 1);
  std::vector<std::vector<double>> samples(type.components.size());
  std::array<std::string, 2> rooms;
  for (std::uint64_t first = 0; first < count; first += std::max(run, count / kPlaces)) {
    const std::uint64_t size = std::min(run, count - first) * type.size;
    const std::string_view values = side.values.read(type.offsetOf(first), size, rooms[0]);
    const std::string_view old =
        side.earlier.isEmpty() ? "" : side.earlier.read(type.offsetOf(first), size, rooms[1]);
    for (std::size_t each = 0; each < type.components.size(); ++each) {
      const Component& component = type.components[each];
      for (std::uint64_t at = 0; at < size && component.isFloat(); at += type.size) {
        const std::uint64_t bits = component.bitsIn(&values[at]);
        const double value = component.valueOf(bits);
        if (std::isnormal(value) && (old.empty() || bits != component.bitsIn(&old[at])))
          samples[each].push_back(std::abs(value));
      }
    }
  }
  std::vector<Magnitude> magnitudes(samples.size());
  for (std::size_t each = 0; each < magnitudes.size(); ++each) {
    std::vector<double>& found = samples[each];
    if (found.empty()) continue;
    // Each value once, or a buffer that is mostly FLT_MAX would hide any difference.
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    const FloatFormat format = formatOf(type.components[each]);
    const int exponent = std::max(std::ilogb(found[(found.size() - 1) / 2]), format.leastExponent);
    magnitudes[each] = {std::ldexp(1.0, exponent - format.fractionBits),
                        found[(found.size() - 1) * 15 / 16]};
  }
  return magnitudes;
}

Comparison compare(const ValueType& type, const Side& left, const Side& right,
                   const ComparisonOptions& options) {
  return Comparer(type, left, right, options).run();
}

std::string errorText(double ulps) {
  constexpr double kMostDigits = 1e12;
  if (ulps == 0) return "exact";
  if (ulps == kInfinity) return "not finite";
  return (ulps < kMostDigits ? countText(static_cast<std::uint64_t>(ulps))
                             : fmt::format("{:.1e}", ulps)) +
         " ULP";
}

}  // namespace bufscope
