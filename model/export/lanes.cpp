#include "model/export/lanes.h"

namespace bufscope {

std::optional<std::size_t> Lanes::place(Time start, Time end) {
  // Perfetto drops what is nested some hundreds deep.
  constexpr std::size_t kMaxDepth = 200;
  for (std::size_t lane = 0; lane < kMost; ++lane) {
    std::vector<Time>& ends = ends_[lane];
    while (!ends.empty() && ends.back() <= start) ends.pop_back();
    if (!ends.empty() && (!nests_ || end > ends.back() || ends.size() == kMaxDepth)) continue;
    ends.push_back(end);
    return lane;
  }
  return std::nullopt;
}

}  // namespace bufscope
