#include "tests/snapshots/snapshot_test.h"

namespace bufscope::test {
namespace {

class FirstDifference : public SnapshotTest {
 protected:
  /// Of a scenario and its variant.
  Json between(const std::string& name, int variant, int status, const Words& recording = {},
               const Words& options = {}) {
    return compared(Words{"diff", keep(scenario(name), 0, recording),
                          keep(scenario(name), variant, recording)} +
                        options,
                    status);
  }
};

TEST_F(FirstDifference, NamesTheKernelThatDependsOnTheDriver) {
  const Json json = compared({"diff", keep({kEdges, "--frames", "1"}), kNvidiaSample}, 1);
  const Json& found = json["divergence"];
  EXPECT_EQ(found["kernel"], "sharpen");
  EXPECT_EQ(found["buffer"], "sharp");
  EXPECT_EQ(found["type"], "uchar");
  EXPECT_EQ(found["index"], 5976);
  EXPECT_EQ(found["inputs_equal"], true);
  EXPECT_THAT(json["remarks"].dump(), HasSubstr("NVIDIA"));
  EXPECT_GT(json["contents"]["launches"][0]["error_ulps"], 0);
}

TEST_F(FirstDifference, HonestDriversAgree) {
  NEEDS(isAvailable(oclgrind()), "Oclgrind");
  for (const Words& program :
       {scenario("honest_functions"), Words{kEdges, "--fixed", "--frames", "1"}}) {
    const Words diff{"diff", keep(program), keep(program, 0, {}, oclgrind())};
    const Json json = compared(diff, 0);
    EXPECT_GT(json["contents"]["launches"].back()["error_ulps"], 0);
    EXPECT_THAT(json["contents"]["not_compared"], IsEmpty());
    EXPECT_THAT(bufscope(diff).out, HasSubstr("Error along the pipeline"));
    EXPECT_EQ(compared(diff + Words{"--tolerance", "0"}, 1)["divergence"]["inputs_equal"], true);
  }
}

TEST_F(FirstDifference, TheToleranceIsInUnitsOfTheLastPlace) {
  const Words diff{"diff", keep(scenario("rounded_otherwise")),
                   keep(scenario("rounded_otherwise"), 33)};
  const Json json = compared(diff, 1);
  EXPECT_EQ(json["divergence"]["index"], 9);
  EXPECT_EQ(json["divergence"]["before"], 1.140625);
  EXPECT_EQ(json["divergence"]["differing"], 1);
  EXPECT_EQ(json["divergence"]["error_ulps"], 33);
  EXPECT_THAT(json["remarks"].dump(), HasSubstr("build options differ"));
  EXPECT_TRUE(compared(diff + Words{"--tolerance", "33"}, 0)["divergence"].is_null());
  compared(diff + Words{"--fail-on", "never"}, 0);
  EXPECT_THAT(bufscope(diff + Words{"--tolerance", "-1"}).err, HasSubstr("whole number"));
}

TEST_F(FirstDifference, TracesTheLidarToItsStaleArray) {
  const Words lidar{BUFSCOPE_BUILD_DIR "/bin/lidar_pipeline", "--frames", "3"};
  const Json found =
      compared({"diff", keep(lidar), keep(lidar, 0, kEmulation, pocl(), 3)}, 1)["divergence"];
  EXPECT_EQ(found["kernel"], "assemble");
  EXPECT_EQ(found["buffer"], "scan");
  EXPECT_EQ(found["after"], "NaN");
  EXPECT_EQ(found["inputs_equal"], false);
  EXPECT_EQ(found["cause"]["kind"], "host-array");
  EXPECT_EQ(found["cause"]["finding"]["rule"], "host-write-outside-map");
  const Words fixed = lidar + Words{"--fixed"};
  compared({"diff", keep(fixed), keep(fixed, 0, kEmulation)}, 0);
}

TEST_F(FirstDifference, NamesTheStepThatMadeTheInputsDiffer) {
  const Json upload = between("other_upload", 1, 1)["divergence"];
  EXPECT_EQ(upload["buffer"], "out");
  EXPECT_EQ(upload["index"], 37);
  EXPECT_EQ(upload["cause"]["kind"], "upload");
  EXPECT_EQ(upload["cause"]["input"]["buffer"], "data");
  EXPECT_EQ(upload["cause"]["location"]["line"], lineWith(kProgramsSource, "The upload."));
  EXPECT_EQ(between("other_map", 1, 1)["divergence"]["cause"]["location"]["line"],
            lineWith(kProgramsSource, "The map."));
  EXPECT_EQ(between("other_scalar", 1, 1)["divergence"]["cause"]["message"],
            "The argument amount was 1, and is 2 now.");
  const Json image = between("images", 1, 1)["divergence"];
  EXPECT_EQ(image["index"], 2 * 6 + 2);
  EXPECT_EQ(image["member"], "g");
  EXPECT_EQ(image["cause"]["kind"], "upload");
}

TEST_F(FirstDifference, BytesThatNothingHasWrittenCountOnlyOnceTheyAreRead) {
  const Json padded = compared(
      {"diff", keep(scenario("with_padding")), keep(scenario("with_padding"), 0, kEmulation)}, 0);
  EXPECT_THAT(padded["contents"]["launches"], SizeIs(2));
  EXPECT_THAT(between("every_kind", 1, 0)["contents"]["not_compared"], IsEmpty());
  const Json found = compared(
      {"diff", keep(scenario("never_cleared")), keep(scenario("never_cleared"), 0, kEmulation)},
      1)["divergence"];
  EXPECT_EQ(found["cause"]["kind"], "unwritten");
  EXPECT_EQ(found["cause"]["finding"]["rule"], "read-before-write");
}

TEST_F(FirstDifference, PairsLaunchesWhicheverThreadComesFirst) {
  EXPECT_THAT(between("threads_in_any_order", 1, 0)["contents"]["launches"], SizeIs(4));
  const Json found = between("threads_in_any_order", 2, 1, {"--snapshots", "all"})["divergence"];
  EXPECT_EQ(found["before"], 201);
  EXPECT_EQ(found["after"], 501);
  EXPECT_THAT(between("threads_in_any_order", 2, 0)["contents"]["not_compared"].dump(),
              HasSubstr("several threads"));
}

TEST_F(FirstDifference, OnlyThreadsExcuseAnotherOrder) {
  const Json turns = between("threads_add_in_turns", 1, 0, {}, {"--allow-incomplete"});
  EXPECT_THAT(turns["contents"]["not_compared"].dump(), HasSubstr("several threads"));
  between("frames_swapped", 1, 1);
}

TEST_F(FirstDifference, TellsOfAStepThatOneRunLacks) {
  EXPECT_EQ(between("upload_left_out", 1, 1)["divergence"]["cause"]["kind"], "unwritten");
}

TEST_F(FirstDifference, PairsBySiteWhereOneRunHasMore) {
  const Json contents = between("warmed_up", 1, 0)["contents"];
  EXPECT_THAT(contents["launches"], SizeIs(1));
  EXPECT_EQ(contents["not_compared"][0]["launches"], 1);
}

TEST_F(FirstDifference, NeverPassesWhatItCouldNotCompare) {
  EXPECT_THAT(between("halves_on_two_queues", 1, 2)["contents"]["not_compared"].dump(),
              HasSubstr("at the same time"));
  record(scenario("five_and_one"));
  const Json json = compared({"diff", session(), keep(scenario("five_and_one"))}, 0);
  EXPECT_TRUE(json["contents"].is_null());
  EXPECT_THAT(json["remarks"].dump(), HasSubstr("the earlier run has no snapshots"));
}

}  // namespace
}  // namespace bufscope::test
