#include "capture/agent/checks/contents/contents_checker.h"
#include "tests/agent/stand_in_driver.h"

namespace bufscope::test {
namespace {

using testing::IsEmpty;
using testing::SizeIs;
using wire::FactKind;

using Contents = Alone<agent::ContentsChecker>;

TEST_F(Contents, AStrayWriteIsToldWhenACommandUsesIt) {
  cl_mem buffer = queue_.buffer(array_.data());
  array_[40'000] = 1;
  queue_.launch(buffer);
  const auto facts = factsOf(FactKind::StrayBytesUsed);
  ASSERT_THAT(facts, SizeIs(1));
  EXPECT_LE(facts[0].offset, 40'000U);
  EXPECT_GT(facts[0].offset + facts[0].size, 40'000U);
}

TEST_F(Contents, NeitherAMappedRegionNorAKernelMakesStrays) {
  cl_mem buffer = queue_.buffer(array_.data());
  char* mappedRegion = queue_.map(buffer, CL_MAP_WRITE);
  mappedRegion[7] = 5;
  queue_.unmap(buffer, mappedRegion);
  queue_.finish();
  queue_.launch(buffer, fillWithOnes);
  queue_.finish();
  queue_.launch(buffer);
  EXPECT_THAT(factsOf(FactKind::StrayBytesUsed), IsEmpty());
  ASSERT_THAT(factsOf(FactKind::KernelEffect), SizeIs(1));
  EXPECT_TRUE(factsOf(FactKind::KernelEffect)[0].has(wire::kStores));
  EXPECT_THAT(unjudged(), IsEmpty());
}

TEST_F(Contents, ASourceMustRestUntilItsWriteIsKnownComplete) {
  queue_.write(queue_.buffer(), host_.data(), false);
  queue_.runUnseen();
  host_[0] = 1;
  queue_.finish();
  host_[0] = 2;
  queue_.finish();
  EXPECT_THAT(factsOf(FactKind::InFlight), SizeIs(1));
}

TEST_F(Contents, AReadMappedRegionAndAnOldPointerAreWatched) {
  cl_mem buffer = queue_.buffer();
  char* mappedRegion = queue_.map(buffer, CL_MAP_READ);
  mappedRegion[0] = 1;
  queue_.unmap(buffer, mappedRegion);
  queue_.finish();
  EXPECT_THAT(factsOf(FactKind::ReadMappingWritten), SizeIs(1));
  EXPECT_THAT(factsOf(FactKind::AfterUnmap), IsEmpty());
  mappedRegion[0] = 2;
  queue_.launch(buffer);
  EXPECT_THAT(factsOf(FactKind::AfterUnmap), SizeIs(1));
}

TEST_F(Contents, AnInvalidatingMapThatIsNotFilledIsTold) {
  cl_mem buffer = queue_.buffer(array_.data());
  queue_.unmap(buffer, queue_.map(buffer, CL_MAP_WRITE_INVALIDATE_REGION));
  ASSERT_THAT(factsOf(FactKind::MappedRegionUnwritten), SizeIs(1));
  EXPECT_EQ(factsOf(FactKind::MappedRegionUnwritten)[0].size, kBytes);
}

}  // namespace
}  // namespace bufscope::test
