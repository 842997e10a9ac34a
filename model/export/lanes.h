#pragma once

#include <array>
#include <optional>
#include <vector>

#include "model/data/ids.h"

namespace bufscope {

/// Spreads a track's spans over lanes, so that two spans of one lane never merely overlap.
class Lanes {
 public:
  static constexpr std::size_t kMost = 8;

  /// With `nests`, a span that lies within another may share its lane, as a call within a callback.
  explicit Lanes(bool nests) : nests_(nests) {}

  /// Spans must come by start, the longer first. Empty if every lane is taken.
  std::optional<std::size_t> place(Time start, Time end);

 private:
  bool nests_;
  std::array<std::vector<Time>, kMost>
      ends_;  ///< Of the spans under way in each lane, the outermost first.
};

}  // namespace bufscope
