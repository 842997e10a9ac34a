#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>

namespace bufscope::agent {

/// Addresses of the host, or offsets in a memory object, from `begin` up to `end`.
struct Range {
  static Range of(const void* start, std::size_t size) {
    const auto first = reinterpret_cast<std::uintptr_t>(start);
    return {first, first + std::min<std::uintptr_t>(size, UINTPTR_MAX - first)};
  }

  std::size_t size() const { return end - begin; }
  bool isEmpty() const { return begin >= end; }
  bool meets(Range other) const { return !shared(other).isEmpty(); }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  Range shared(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  /// The least range that contains both.
  Range joined(Range other) const {
    if (isEmpty() || other.isEmpty()) return isEmpty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Range&) const = default;

  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

/// Finds the values whose ranges meet a range. They are kept apart by size, so that one huge range
/// does not make every search a long one.
template <typename T, template <typename> typename Allocator = std::allocator>
class RangeIndex {
 public:
  void add(Range range, T value) {
    if (range.isEmpty()) return;
    bySize_[classOf(range)].emplace(range.begin, Entry{range.end, std::move(value)});
    usedClasses_ |= std::uint64_t{1} << classOf(range);
  }

  void remove(Range range, const T& value) {
    if (range.isEmpty()) return;
    auto& entries = bySize_[classOf(range)];
    for (auto [each, last] = entries.equal_range(range.begin); each != last; ++each) {
      if (each->second.end != range.end || !(each->second.value == value)) continue;
      entries.erase(each);
      break;
    }
    if (entries.empty()) usedClasses_ &= ~(std::uint64_t{1} << classOf(range));
  }

  bool isEmpty() const { return usedClasses_ == 0; }

  /// Calls `visit(range, value)`, which must not change the index. Allocates nothing.
  template <typename Visit>
  void forEachMeeting(Range range, Visit visit) const {
    findMeeting(range, [&visit](Range found, const T& value) {
      visit(found, value);
      return false;
    });
  }

  bool meets(Range range) const {
    return findMeeting(range, [](Range, const T&) { return true; });
  }

  /// The same, until `visit` gives true.
  template <typename Visit>
  bool findMeeting(Range range, Visit visit) const {
    for (std::uint64_t left = range.isEmpty() ? 0 : usedClasses_; left != 0; left &= left - 1) {
      const int sizeClass = std::countr_zero(left);
      const std::uintptr_t longest = (std::uintptr_t{2} << sizeClass) - 1;
      const auto& entries = bySize_[sizeClass];
      for (auto each = entries.lower_bound(range.begin - std::min(range.begin, longest));
           each != entries.end() && each->first < range.end; ++each)
        if (each->second.end > range.begin &&
            visit(Range{each->first, each->second.end}, each->second.value))
          return true;
    }
    return false;
  }

 private:
  struct Entry {
    std::uintptr_t end;
    T value;
  };
  static std::size_t classOf(Range range) { return std::bit_width(range.size()) - 1; }

  using Entries = std::multimap<std::uintptr_t, Entry, std::less<>,
                                Allocator<std::pair<const std::uintptr_t, Entry>>>;

  std::array<Entries, sizeof(std::uintptr_t) * 8> bySize_;
  std::uint64_t usedClasses_ = 0;
};

}  // namespace bufscope::agent
