#include "model/simulator/schedule.h"

#include <numbers>
#include <numeric>

namespace bufscope::simulator {
namespace {

/// A permutation of the numbers below `count`.
std::uint64_t scattered(std::uint64_t index, std::uint64_t count) {
  auto step = static_cast<std::uint64_t>(static_cast<double>(count) / std::numbers::phi);
  while (std::gcd(step, count) != 1) ++step;
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(index) * step % count);
}

Schedule::Index indexIn(const Schedule::Index& extent, std::uint64_t linear) {
  return {linear % extent[0], linear / extent[0] % extent[1], linear / extent[0] / extent[1]};
}

}  // namespace

Schedule::Schedule(const Index& groups) : groups_(groups) {
  for (const std::uint64_t count : groups) dimensions_ += count > 1 ? 1 : 0;
}

unsigned Schedule::endsOf(const Index& group) const {
  unsigned ends = 0;
  for (std::size_t axis = 0; axis < group.size(); ++axis)
    ends += groups_[axis] > 1 && (group[axis] == 0 || group[axis] == groups_[axis] - 1) ? 1 : 0;
  return ends;
}

std::optional<Schedule::Index> Schedule::nextCorner() {
  const Index extent{std::min<std::uint64_t>(groups_[0], 2), std::min<std::uint64_t>(groups_[1], 2),
                     std::min<std::uint64_t>(groups_[2], 2)};
  if (corners_ == extent[0] * extent[1] * extent[2]) return std::nullopt;
  Index group = indexIn(extent, corners_++);
  // The last group first, since most overruns are there.
  for (std::size_t axis = 0; axis < group.size(); ++axis)
    group[axis] = group[axis] == 0 ? groups_[axis] - 1 : 0;
  return group;
}

std::optional<Schedule::Index> Schedule::nextOnEdge() {
  // A face leaves out what belongs to those of earlier dimensions.
  std::array<Index, 3> extents{};
  std::array<std::uint64_t, 3> sizes{};
  Index rest = groups_;
  for (std::size_t axis = 0; axis < rest.size(); ++axis) {
    if (groups_[axis] == 1) continue;
    extents[axis] = rest;
    extents[axis][axis] = 2;
    sizes[axis] = extents[axis][0] * extents[axis][1] * extents[axis][2];
    rest[axis] -= 2;
  }
  for (const std::uint64_t total = sizes[0] + sizes[1] + sizes[2]; onFaces_ < total;) {
    std::uint64_t linear = scattered(onFaces_++, total);
    std::size_t face = 0;
    for (; linear >= sizes[face]; ++face) linear -= sizes[face];
    Index group = indexIn(extents[face], linear);
    group[face] *= groups_[face] - 1;
    for (std::size_t axis = 0; axis < face; ++axis) group[axis] += groups_[axis] > 1 ? 1 : 0;
    if (endsOf(group) < dimensions_) return group;
  }
  return std::nullopt;
}

std::optional<Schedule::Index> Schedule::next() {
  if (const auto group = nextCorner()) return group;
  if (const auto group = nextOnEdge()) return group;
  while (dimensions_ > 0 && inside_ < size())
    if (const Index group = indexIn(groups_, scattered(inside_++, size())); endsOf(group) == 0)
      return group;
  return std::nullopt;
}

}  // namespace bufscope::simulator
