#include "capture/agent/checks/emulation/emulation.h"
#include "tests/agent/stand_in_driver.h"

namespace bufscope::test {
namespace {

using Emulated = Alone<agent::Emulation>;

TEST_F(Emulated, AKernelsResultReachesTheArrayOnlyThroughAMap) {
  cl_mem buffer = queue_.buffer(array_.data());
  queue_.launch(buffer, fillWithOnes);
  queue_.finish();
  EXPECT_EQ(array_.back(), 0);
  EXPECT_EQ(queue_.map(buffer, CL_MAP_READ), array_.data());
  EXPECT_EQ(array_.back(), 1);
}

TEST_F(Emulated, TheHostsWriteReachesTheDeviceOnlyThroughAnUnmap) {
  cl_mem buffer = queue_.buffer(array_.data());
  array_[0] = 1;
  queue_.read(buffer, host_.data(), true);
  EXPECT_EQ(host_[0], 0);
  char* mappedRegion = queue_.map(buffer, CL_MAP_WRITE);
  mappedRegion[0] = 2;
  queue_.unmap(buffer, mappedRegion);
  queue_.read(buffer, host_.data(), true);
  EXPECT_EQ(host_[0], 2);
}

TEST_F(Emulated, AReadLandsWhenTheProgramKnowsOfIt) {
  cl_mem buffer = queue_.buffer();
  queue_.launch(buffer, fillWithOnes);
  queue_.read(buffer, host_.data(), false);
  queue_.runUnseen();
  EXPECT_EQ(host_[0], 0);
  queue_.finish();
  EXPECT_EQ(host_[0], 1);
}

TEST_F(Emulated, ARefusedReadBringsNothing) {
  Bytes large(2 * kBytes, 7);
  EXPECT_EQ(queue_.read(queue_.buffer(), large.data(), false, large.size()), CL_INVALID_VALUE);
  queue_.finish();
  EXPECT_THAT(large, testing::Each(7));
}

TEST_F(Emulated, AnOldPointerShowsNoData) {
  cl_mem buffer = queue_.buffer();
  queue_.launch(buffer, fillWithOnes);
  char* mappedRegion = queue_.map(buffer, CL_MAP_READ);
  EXPECT_EQ(mappedRegion[0], 1);
  queue_.unmap(buffer, mappedRegion);
  EXPECT_NE(mappedRegion[0], 1);
}

}  // namespace
}  // namespace bufscope::test
