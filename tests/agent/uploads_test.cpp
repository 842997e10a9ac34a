#include "capture/agent/checks/uploads/upload_checker.h"
#include "tests/agent/stand_in_driver.h"

namespace bufscope::test {
namespace {

using Uploads = Alone<agent::UploadChecker>;

TEST_F(Uploads, EachIsComparedWithTheLastToItsPlace) {
  cl_mem buffer = queue_.buffer();
  queue_.write(buffer, host_.data(), true);
  queue_.write(queue_.buffer(), host_.data(), true);
  queue_.write(buffer, host_.data(), true);
  host_[12'345] = 1;
  queue_.write(buffer, host_.data(), true);
  const auto facts = factsOf(wire::FactKind::Upload);
  ASSERT_THAT(facts, testing::SizeIs(2));
  EXPECT_FALSE(facts[0].has(wire::kStores));
  EXPECT_TRUE(facts[1].has(wire::kStores));
  EXPECT_EQ(facts[1].other, facts[0].command);
}

TEST_F(Uploads, ASourceThatAReadIsFillingProvesNothing) {
  cl_mem buffer = queue_.buffer();
  queue_.write(buffer, host_.data(), true);
  queue_.read(queue_.buffer(), host_.data(), false);
  queue_.write(buffer, host_.data(), true);
  EXPECT_THAT(factsOf(wire::FactKind::Upload), testing::IsEmpty());
}

}  // namespace
}  // namespace bufscope::test
