#pragma once

#include <algorithm>
#include <cmath>

#include "model/data/ids.h"

namespace bufscope {

struct TimeRange {
  /// The deepest zoom.
  static constexpr Time kShortest = 100;
  /// Far beyond any run, and far enough from overflow to add and double lengths.
  static constexpr Time kLatest = Time{1} << 60;

  Time from = 0;
  Time to = 0;

  static TimeRange between(Time a, Time b) { return {std::min(a, b), std::max(a, b)}; }
  /// With a little room after the end, where open-ended bars and last marks are drawn.
  static TimeRange ofRun(Time duration) {
    const Time end = std::clamp(duration, kShortest, kLatest);
    return {0, end + end / 50};
  }

  Time length() const { return to - from; }
  Time centre() const { return from + length() / 2; }
  bool contains(Time time) const { return from <= time && time <= to; }

  TimeRange shifted(Time by) const { return {from + by, to + by}; }
  TimeRange centredOn(Time time) const { return shifted(time - centre()); }
  TimeRange padded(double fraction) const {
    const Time margin = std::llround(static_cast<double>(length()) * fraction);
    return {from - margin, to + margin};
  }

  /// `factor` times as long, with `anchor` at the same place within it.
  TimeRange scaled(double factor, Time anchor) const {
    const auto before = static_cast<double>(std::max<Time>(length(), 1));
    const double after = std::clamp<double>(before * factor, kShortest, 2 * kLatest);
    const Time start = anchor - std::llround(static_cast<double>(anchor - from) * after / before);
    return {start, start + std::llround(after)};
  }

  /// Moved, and only then shortened, to lie within `bounds`.
  TimeRange keptWithin(TimeRange bounds) const {
    const Time kept = std::min(std::max(length(), kShortest), bounds.length());
    const Time start = std::clamp(from, bounds.from, bounds.to - kept);
    return {start, start + kept};
  }

  bool operator==(const TimeRange&) const = default;
};

}  // namespace bufscope
