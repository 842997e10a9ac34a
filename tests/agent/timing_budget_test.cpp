#include "capture/agent/record/timing_budget.h"

#include <gtest/gtest.h>

#include <vector>

#include "capture/wire/clock.h"

namespace bufscope::test {
namespace {

class TimingBudget : public testing::Test {
 protected:
  /// Gives how many were timed at each site.
  std::vector<std::uint64_t> enqueue(std::uint64_t commands, std::uint64_t perSecond,
                                     std::uint32_t siteCount = 1) {
    std::vector<std::uint64_t> timed(siteCount);
    for (std::uint64_t i = 0; i < commands; ++i)
      timed[i % siteCount] +=
          budget_.times(i % siteCount, now_ += wire::kSecond / perSecond) ? 1 : 0;
    return timed;
  }

  agent::TimingBudget budget_;
  std::uint64_t now_ = 50 * wire::kSecond;
};

TEST_F(TimingBudget, TimesEveryCommandOfASteadyPipeline) {
  EXPECT_EQ(enqueue(100'000, 9000).front(), 100'000);
}

TEST_F(TimingBudget, TimesEveryCommandOfBurstsThatAreWaitedFor) {
  for (int frame = 0; frame < 20; ++frame, now_ += wire::kSecond / 2)
    EXPECT_EQ(enqueue(4000, 1'000'000).front(), 4000);
}

TEST_F(TimingBudget, SamplesEachSiteOfAFloodAndThenTimesAllAgain) {
  enqueue(10'000, 200'000);
  for (const std::uint64_t timed : enqueue(400'000, 200'000, 300)) {
    EXPECT_GE(timed, 1);
    EXPECT_LE(timed, 101);
  }
  enqueue(300, 1000);
  EXPECT_EQ(enqueue(5000, 1000).front(), 5000);
}

}  // namespace
}  // namespace bufscope::test
