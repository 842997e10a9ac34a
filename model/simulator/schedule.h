#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace bufscope::simulator {

/// The order in which work-groups are simulated: the corners of the range, its edges, and then the
/// rest. Each part is scattered, so that its first few are a fair sample.
class Schedule {
 public:
  using Index = std::array<std::uint64_t, 3>;

  explicit Schedule(const Index& groups);

  std::uint64_t size() const { return groups_[0] * groups_[1] * groups_[2]; }
  std::optional<Index> next();

 private:
  /// Of the dimensions that have several groups, how many it lies at an end of.
  unsigned endsOf(const Index& group) const;
  std::optional<Index> nextCorner();
  std::optional<Index> nextOnEdge();

  Index groups_;
  unsigned dimensions_ = 0;
  std::uint64_t corners_ = 0;
  std::uint64_t onFaces_ = 0;
  std::uint64_t inside_ = 0;
};

}  // namespace bufscope::simulator
