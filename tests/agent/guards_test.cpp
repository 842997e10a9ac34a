#include "capture/agent/checks/guards/guard_checker.h"
#include "tests/agent/stand_in_driver.h"

namespace bufscope::test {
namespace {

using agent::Allowed;
using testing::IsEmpty;
using testing::SizeIs;
using wire::FactKind;

using Guards = Alone<agent::GuardChecker>;

TEST_F(Guards, AnArrayOpensAsFarAsItsMappedRegionAllows) {
  agent::checkers().add<StandInShadowing>();
  cl_mem buffer = queue_.buffer(array_.data());
  EXPECT_EQ(allowedAt(array_.data()), Allowed::Loads);
  char* mappedRegion = queue_.map(buffer, CL_MAP_WRITE);
  EXPECT_EQ(allowedAt(mappedRegion), Allowed::Everything);
  queue_.unmap(buffer, mappedRegion);
  touch(queue_.map(buffer, CL_MAP_READ), true);
  EXPECT_THAT(factsOf(FactKind::ReadMappingWritten), SizeIs(1));
}

TEST_F(Guards, ALoadIsStaleFromTheDevicesWriteUntilAMap) {
  agent::checkers().add<StandInShadowing>();
  cl_mem buffer = queue_.buffer(array_.data());
  queue_.write(buffer, host_.data(), true);
  touch(&array_[9], false);
  queue_.map(buffer, CL_MAP_READ);
  touch(&array_[9], false);
  ASSERT_THAT(factsOf(FactKind::StaleLoad), SizeIs(1));
  EXPECT_EQ(factsOf(FactKind::StaleLoad)[0].offset, 9U);
}

TEST_F(Guards, ASourceIsGuardedWhileItsWriteIsInFlight) {
  queue_.write(queue_.buffer(), host_.data(), false);
  touch(host_.data(), false);
  EXPECT_THAT(factsOf(FactKind::InFlight), IsEmpty());
  touch(host_.data(), true);
  EXPECT_THAT(factsOf(FactKind::InFlight), SizeIs(1));
  queue_.finish();
  EXPECT_EQ(allowedAt(host_.data()), Allowed::Everything);
}

}  // namespace
}  // namespace bufscope::test
