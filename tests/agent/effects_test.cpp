#include "capture/agent/checks/effects/effects_checker.h"
#include "tests/agent/stand_in_driver.h"

namespace bufscope::test {
namespace {

using Effects = Alone<agent::EffectsChecker, false>;

TEST_F(Effects, TellsWhatEachLaunchChanged) {
  agent::checkers().add<StandInShadowing>();
  cl_mem buffer = queue_.buffer();
  queue_.launch(buffer, [](std::span<char> bytes) { fillWithOnes(bytes.subspan(1024, 512)); });
  queue_.launch(buffer);
  queue_.finish();
  const auto facts = factsOf(wire::FactKind::KernelEffect);
  ASSERT_THAT(facts, testing::SizeIs(2));
  EXPECT_EQ(facts[0].flags, wire::kStores);
  EXPECT_EQ(facts[0].offset, 1024U);
  EXPECT_EQ(facts[0].size, 512U);
  EXPECT_EQ(facts[1].flags, 0U);
}

TEST_F(Effects, LeavesAloneWhatTheDriverShares) {
  queue_.launch(queue_.buffer(array_.data()), fillWithOnes);
  queue_.finish();
  EXPECT_THAT(factsOf(wire::FactKind::KernelEffect), testing::IsEmpty());
}

}  // namespace
}  // namespace bufscope::test
