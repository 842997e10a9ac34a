#pragma once

#include <vector>

#include "capture/agent/base/range.h"

namespace bufscope::agent {

/// Ranges that do not meet, each with a mark. Past a limit, the oldest are forgotten.
template <typename Mark>
class MarkedRanges {
 public:
  struct Entry {
    Range range;
    Mark mark;
  };

  explicit MarkedRanges(std::size_t limit = 2048) : limit_(limit) {}

  /// In place of whatever was there. False if another had to be forgotten for it.
  bool set(Range range, Mark mark) {
    if (range.isEmpty()) return true;
    erase(range);
    const bool hasRoom = entries_.size() < limit_;
    if (!hasRoom) entries_.erase(entries_.begin());
    entries_.push_back({range, std::move(mark)});
    return hasRoom;
  }

  void erase(Range range) {
    eraseIf(range, [](const Mark&) { return true; });
  }

  template <typename Condition>
  void eraseIf(Range range, Condition condition) {
    if (!meets(range)) return;
    std::vector<Entry> kept;
    for (Entry& entry : entries_) {
      if (!entry.range.meets(range) || !condition(entry.mark)) {
        kept.push_back(std::move(entry));
        continue;
      }
      for (const Range rest :
           {Range{entry.range.begin, range.begin}, Range{range.end, entry.range.end}})
        if (!rest.isEmpty()) kept.push_back({rest, entry.mark});
    }
    entries_ = std::move(kept);
  }

  bool meets(Range range) const {
    return std::ranges::any_of(entries_,
                               [=](const Entry& each) { return each.range.meets(range); });
  }
  std::vector<Entry>& entries() { return entries_; }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::size_t limit_;
  std::vector<Entry> entries_;
};

}  // namespace bufscope::agent
