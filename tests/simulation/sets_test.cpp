#include <gtest/gtest.h>

#include <bitset>
#include <random>
#include <set>

#include "capture/wire/record.h"
#include "model/kernels/trace.h"
#include "model/simulator/schedule.h"

namespace bufscope {
namespace {

using Bits = std::bitset<256>;

ByteRuns runsOf(const Bits& bits) {
  ByteRuns runs;
  for (std::size_t at = 0; at < bits.size(); ++at)
    if (bits[at]) runs.append(at, at + 1);
  return runs;
}

Bits randomBits(std::mt19937& random) {
  Bits bits;
  bool isSet = false;
  for (std::size_t at = 0; at < bits.size(); ++at) bits[at] = isSet ^= random() % 5 == 0;
  return bits;
}

TEST(ByteRuns, AgreeWithSetsOfBits) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    const Bits first = randomBits(random);
    const Bits second = randomBits(random) >> random() % 200 << random() % 100;
    ByteRuns sum = runsOf(first);
    ByteRuns rest = sum;
    EXPECT_EQ(sum.within(runsOf(second)), runsOf(first & second));
    const wire::Box box{random() % 20, 1 + random() % 9, 4, 12, 3, 60};
    EXPECT_EQ(sum.packedFrom(box).spreadOver(box), sum.within(ByteRuns(box)));
    sum.add(runsOf(second));
    EXPECT_EQ(sum, runsOf(first | second));
    rest.remove(runsOf(second));
    EXPECT_EQ(rest, runsOf(first & ~second));
  }
}

TEST(Traces, FitARecordAndOnlyGrowWhatWasTouched) {
  std::mt19937 random(8);
  LaunchTrace trace{.memories = {{}, {}}};
  for (std::uint64_t at = 0; at < 4'000'000; at += 20) {
    trace.memories[0].read.append(at, at + 1 + random() % 9);
    trace.memories[1].written.append(at, at + 12);
  }
  const std::string encoded = encode(trace);
  EXPECT_LE(encoded.size(), wire::kMaxText);
  const LaunchTrace decoded = decodeLaunchTrace(encoded).value_or(LaunchTrace());
  ASSERT_EQ(decoded.memories.size(), 2);
  EXPECT_TRUE(decoded.memories[0].isCoarse);
  EXPECT_TRUE(decoded.memories[0].read.within(trace.memories[0].read) == trace.memories[0].read);
  EXPECT_TRUE(decoded.memories[1].written == trace.memories[1].written);
  EXPECT_FALSE(decodeLaunchTrace(encoded.substr(0, encoded.size() / 2)));
}

TEST(Schedule, HasEachGroupOnceAndTheEdgesFirst) {
  using Index = simulator::Schedule::Index;
  for (const Index& groups : {Index{1, 1, 1},
                              {2, 1, 1},
                              {97, 1, 1},
                              {1, 6, 1},
                              {12, 7, 1},
                              {2, 9, 1},
                              {4, 2, 5},
                              {5, 6, 7}}) {
    simulator::Schedule schedule(groups);
    std::set<Index> seen;
    bool isInside = false;
    while (const auto group = schedule.next()) {
      bool isOnEdge = seen.empty();
      for (std::size_t axis = 0; axis < 3; ++axis) {
        EXPECT_LT((*group)[axis], groups[axis]);
        isOnEdge |= groups[axis] > 1 && (*group)[axis] % (groups[axis] - 1) == 0;
      }
      EXPECT_FALSE(isInside && isOnEdge);
      isInside = !isOnEdge;
      EXPECT_TRUE(seen.insert(*group).second);
    }
    EXPECT_EQ(seen.size(), schedule.size());
  }
}

}  // namespace
}  // namespace bufscope
