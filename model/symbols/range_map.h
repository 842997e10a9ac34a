#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace bufscope {

/// Half-open address ranges with a value each. Add them all, seal, then look up.
template <typename Value>
class RangeMap {
 public:
  void add(std::uint64_t begin, std::uint64_t end, Value value) {
    if (begin < end) ranges_.push_back({begin, end, end, std::move(value)});
  }

  void seal() {
    std::stable_sort(ranges_.begin(), ranges_.end(),
                     [](const Range& a, const Range& b) { return a.begin < b.begin; });
    for (std::size_t i = 1; i < ranges_.size(); ++i) {
      ranges_[i].reach = std::max(ranges_[i].end, ranges_[i - 1].reach);
    }
  }

  /// Where ranges overlap, the one that starts last wins, and then the one added last.
  const Value* find(std::uint64_t address) const {
    auto range = std::partition_point(ranges_.begin(), ranges_.end(),
                                      [&](const Range& each) { return each.begin <= address; });
    while (range != ranges_.begin() && (--range)->reach > address) {
      if (address < range->end) return &range->value;
    }
    return nullptr;
  }

  /// Where the first range whose value fits begins, or 0.
  template <typename Condition>
  std::uint64_t beginOf(Condition fits) const {
    const auto range = std::ranges::find_if(ranges_, fits, &Range::value);
    return range != ranges_.end() ? range->begin : 0;
  }

  bool empty() const { return ranges_.empty(); }

 private:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t reach;  ///< The greatest end so far, which bounds the search backwards.
    Value value;
  };

  std::vector<Range> ranges_;
};

}  // namespace bufscope
