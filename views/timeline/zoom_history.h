#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "model/data/time_range.h"

namespace bufscope {

/// The ranges that were shown before, to go back and forth among.
class ZoomHistory {
 public:
  /// A run of nudges, such as turns of the wheel or the moves of one drag, is one step back.
  enum class Move : std::uint8_t { Jump, Nudge };

  void leave(TimeRange range, Move move) {
    if (std::exchange(last_, move) == Move::Nudge && move == Move::Nudge) return;
    if (back_.size() == kLongest) back_.erase(back_.begin());
    back_.push_back(range);
    forward_.clear();
  }
  /// The next nudge begins a step of its own.
  void endNudges() { last_ = Move::Jump; }

  std::optional<TimeRange> back(TimeRange shown) { return step(back_, forward_, shown); }
  std::optional<TimeRange> forward(TimeRange shown) { return step(forward_, back_, shown); }

 private:
  static constexpr std::size_t kLongest = 100;

  std::optional<TimeRange> step(std::vector<TimeRange>& from, std::vector<TimeRange>& to,
                                TimeRange shown) {
    if (from.empty()) return {};
    endNudges();
    to.push_back(shown);
    const TimeRange range = from.back();
    from.pop_back();
    return range;
  }

  std::vector<TimeRange> back_;
  std::vector<TimeRange> forward_;
  Move last_ = Move::Jump;
};

}  // namespace bufscope
