#include <gmock/gmock.h>

#include "tests/model/timed_script.h"

namespace bufscope::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using wire::Api;
using wire::Field;
using Blocks = TimedScript::Blocks;

class Speed : public testing::Test, protected TimedScript {
 protected:
  /// The message of the rule's only note, or nothing if it has none.
  std::string said(std::string_view rule) {
    finish();
    const std::vector<Finding> found = notesOf(rule);
    EXPECT_LE(found.size(), 1);
    return found.empty() ? "" : found.front().message;
  }

  void takeTurns(Time device, Time host) {
    for (int frame = 0; frame < 16; ++frame) {
      site = 1;
      launch(lane_, blur_, frame_, device);
      site = 2;
      read(lane_, frame_, 0);
      pass(host);
    }
  }

  /// `blocksEvery` of the reads with CL_FALSE block.
  void readBehindKernels(int blocksEvery) {
    for (int frame = 0; frame < 16; ++frame) {
      site = 1;
      launch(lane_, blur_, frame_, 5 * kMs);
      site = 2;
      read(lane_, frame_, kMs / 10, frame % blocksEvery == 0 ? Blocks::AllTheSame : Blocks::No);
      site = 3;
      drain(lane_);
    }
  }

  void remakeKernel(Time creation, Time rest) {
    site = 1;
    for (int frame = 0; frame < 20; ++frame) {
      call(Api::clReleaseKernel, {{Field::Kernel, kernel("sum", creation)}});
      pass(rest);
    }
  }

  void rebuild(const std::vector<std::string>& options) {
    site = 1;
    for (const std::string& each : options) {
      const std::uint64_t built = program(100 * kMs, each);
      call(Api::clReleaseKernel, {{Field::Kernel, kernel("sum", 0, built)}});
      call(Api::clReleaseProgram, {{Field::Program, built}});
    }
  }

  Lane lane_ = lane();
  std::uint64_t blur_ = kernel("blur");
  std::uint64_t frame_ = buffer();
};

TEST_F(Speed, TakingTurnsCostsTheShorterTurn) {
  takeTurns(10 * kMs, 4 * kMs);
  EXPECT_THAT(said("serial-pipeline"),
              ContainsRegex("14 iterations.*up to 4.0 ms of every 14.0 ms"));
}

TEST_F(Speed, TurnsWithoutDeviceTimesAreOnlyInferred) {
  givesTimes = false;
  takeTurns(10 * kMs, 4 * kMs);
  ASSERT_NE(said("serial-pipeline"), "");
  EXPECT_EQ(notesOf("serial-pipeline").front().evidence, Evidence::Inferred);
}

TEST_F(Speed, ABriefTurnIsNotWorthOverlapping) {
  takeTurns(200 * kMs, kMs);
  EXPECT_EQ(said("serial-pipeline"), "");
}

TEST_F(Speed, HostWorkBetweenLaunchAndWaitOverlaps) {
  for (int frame = 0; frame < 16; ++frame) {
    site = 1;
    launch(lane_, blur_, frame_, 10 * kMs);
    pass(6 * kMs);
    site = 2;
    read(lane_, frame_, 0);
    pass(kMs);
  }
  EXPECT_EQ(said("serial-pipeline"), "");
}

TEST_F(Speed, ALoopThatKeepsACamerasBeatGainsNothing) {
  for (int frame = 0; frame < 30; ++frame) {
    const Time device = (10 + frame % 3) * kMs;
    site = 1;
    launch(lane_, blur_, frame_, device);
    site = 2;
    read(lane_, frame_, 0);
    pass(33 * kMs - device);
  }
  EXPECT_EQ(said("serial-pipeline"), "");
}

TEST_F(Speed, TwoBuffersOverlap) {
  std::array lanes{lane_, lane()};
  const std::array frames{frame_, buffer()};
  for (int frame = 0; frame < 40; ++frame) {
    site = 2;
    read(lanes[frame % 2], frames[frame % 2], 0);
    pass(4 * kMs);
    site = 1;
    launch(lanes[frame % 2], blur_, frames[frame % 2], 10 * kMs);
  }
  EXPECT_EQ(said("serial-pipeline"), "");
}

TEST_F(Speed, ChecksumsAreNoTurnOfTheHosts) {
  for (int frame = 0; frame < 16; ++frame) {
    site = 1;
    launch(lane_, blur_, frame_, 10 * kMs);
    site = 2;
    read(lane_, frame_, 0);
    const std::uint64_t since = clock();
    pass(4 * kMs);
    record(wire::Kind::Fact, {{Field::Type, number(wire::FactKind::OwnTime)},
                              {Field::Since, since},
                              {Field::Until, clock()}});
  }
  EXPECT_EQ(said("serial-pipeline"), "");
}

TEST_F(Speed, AReadThatAlwaysBlocksNamesWhatItWaitsFor) {
  readBehindKernels(1);
  EXPECT_THAT(said("blocking-async-call"),
              AllOf(HasSubstr("16 of 16"), HasSubstr("kernel 'blur'"), HasSubstr("up to 81.")));
}

TEST_F(Speed, BlockingShowsWithoutDeviceTimesToo) {
  givesTimes = false;
  readBehindKernels(1);
  EXPECT_THAT(said("blocking-async-call"), HasSubstr("no device times"));
}

TEST_F(Speed, AReadThatIsSometimesSlowDoesNotBlock) {
  readBehindKernels(2);
  EXPECT_EQ(said("blocking-async-call"), "");
}

TEST_F(Speed, SlowKernelsAreRanked) {
  kernel("sum", 200 * kMs);
  kernel("warp", 900 * kMs);
  launch(lane_, blur_, frame_, kMs);
  pass(60'000 * kMs);
  EXPECT_THAT(said("slow-kernel-creation"),
              ContainsRegex("start-up of 1.10 s.*kernel 'warp' .900.0 ms. and kernel 'sum'"));
}

TEST_F(Speed, ASlowBuildIsNamedByItsKernel) {
  kernel("warp", 0, program(3000 * kMs));
  EXPECT_THAT(said("slow-kernel-creation"), HasSubstr("the build of 'warp' (3.00 s)"));
}

TEST_F(Speed, KernelsThatAreASmallPartOfStartUpGetNoNote) {
  pass(10'000 * kMs);
  kernel("warp", 400 * kMs);
  EXPECT_EQ(said("slow-kernel-creation"), "");
}

TEST_F(Speed, AKernelForEachFrameCostsItsCreation) {
  remakeKernel(kMs, 10 * kMs);
  EXPECT_THAT(said("created-in-loop"), AllOf(HasSubstr("19 times"), HasSubstr("save 19.0 ms")));
}

TEST_F(Speed, ACheapKernelInASlowLoopIsTrivial) {
  remakeKernel(kMs / 10, 100 * kMs);
  EXPECT_EQ(said("created-in-loop"), "");
}

TEST_F(Speed, AProgramThatIsBuiltAgainIsOneFinding) {
  rebuild({"", "", "", ""});
  EXPECT_THAT(said("created-in-loop"), AllOf(HasSubstr("A program"), HasSubstr("save 300.0 ms")));
}

TEST_F(Speed, ProgramsWithOtherOptionsAreNotAlike) {
  rebuild({"-DN=1", "-DN=2", "-DN=3", "-DN=4"});
  EXPECT_EQ(said("created-in-loop"), "");
}

}  // namespace
}  // namespace bufscope::test
