#include "tests/support/product.h"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const std::string kLidar = BUFSCOPE_BUILD_DIR "/bin/lidar_pipeline";
const std::string kPlainLidar = testProgram("lidar_without_uring");
const std::string kCamera = BUFSCOPE_BUILD_DIR "/bin/mali_camera";
const Words kFewFrames{"--frames", "30"};
constexpr int kWrongResults = 3;

struct Mode {
  std::string name;
  Words options;
  std::string check;
  bool emulated = false;
};

const Mode kCalls{"Calls", {"--check", "calls"}, "calls"};
const Mode kContents{"Contents", {}, "contents"};
const Mode kEmulated{"Emulated", {"--emulate", "noncoherent"}, "contents", true};
const Mode kAccess{"Access", {"--check", "access"}, "access", true};

std::string nameOf(const testing::TestParamInfo<Mode>& info) { return info.param.name; }

class Example : public ProductTest {
 protected:
  Outcome recordIn(const Mode& mode, const Words& program) const {
    return record(program + kFewFrames, pocl(), mode.options);
  }

  /// Throws if there is none.
  Json finding(const std::string& rule) const {
    const Json json = report();
    for (const Json& each : json.at("findings"))
      if (each.at("rule") == rule) return each;
    throw std::runtime_error("no finding of " + rule);
  }

  /// Expects the finding at the first line of an example's source that holds `text`.
  void expectAt(const std::string& rule, const std::string& file, const std::string& text) const {
    const Json location = finding(rule).at("location");
    EXPECT_THAT(location.at("file").get<std::string>(), EndsWith("/" + file)) << rule;
    EXPECT_EQ(location.at("line"),
              lineWith(BUFSCOPE_SOURCE_DIR "/resources/examples/" + file, text))
        << rule;
  }
};

class ExampleInMode : public Example, public testing::WithParamInterface<Mode> {};
class ExampleUnderContents : public ExampleInMode {};

TEST_F(Example, TheMistakesWorkByLuckWithoutTheTool) {
  for (const std::string& program : {kLidar, kPlainLidar, kCamera}) {
    const Outcome outcome = run(Words{program} + kFewFrames, pocl());
    EXPECT_EQ(outcome.status, 0) << program;
    EXPECT_EQ(outcome.out, "30 of 30 frames right\n") << program;
  }
}

TEST_F(Example, RefusesABadOption) {
  for (const Words& options : {Words{"--frames"}, Words{"--frames", "0"}, Words{"--fast"}}) {
    const Outcome outcome = run(Words{kCamera} + options, pocl());
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("usage: mali_camera"));
  }
}

TEST_P(ExampleInMode, FixedOnesAreRightAndClean) {
  for (const std::string& program : {kLidar, kPlainLidar, kCamera}) {
    const Outcome outcome = recordIn(GetParam(), {program, "--fixed"});
    EXPECT_EQ(outcome.status, 0) << program << outcome.err;
    EXPECT_EQ(outcome.out, "30 of 30 frames right\n") << program;
    const Json json = report();
    EXPECT_THAT(faultsIn(json), IsEmpty()) << program;
    EXPECT_EQ(json["capture"]["check"], GetParam().check);
    EXPECT_EQ(json["capture"]["emulated"], GetParam().emulated);
  }
}

TEST_P(ExampleInMode, BuggyOnesGoWrongOnlyUnderEmulation) {
  const bool emulated = GetParam().emulated;
  for (const std::string& program : {kLidar, kPlainLidar, kCamera}) {
    const Outcome outcome = recordIn(GetParam(), {program});
    EXPECT_EQ(outcome.status, emulated ? kWrongResults : 0) << program << outcome.err;
    EXPECT_EQ(outcome.out, emulated ? "0 of 30 frames right\n" : "30 of 30 frames right\n")
        << program;
  }
}

INSTANTIATE_TEST_SUITE_P(, ExampleInMode, testing::Values(kCalls, kContents, kEmulated, kAccess),
                         nameOf);

TEST_F(Example, TheCallsAloneShowNeitherMistake) {
  for (const std::string& program : {kLidar, kCamera}) {
    recordIn(kCalls, {program});
    EXPECT_THAT(faultsIn(report()), IsEmpty()) << program;
  }
}

TEST_P(ExampleUnderContents, TheLidarIsBlamedAtItsFirstKernelAndItsSecondMap) {
  recordIn(GetParam(), {kLidar});
  ASSERT_THAT(faultsIn(report()),
              UnorderedElementsAre("host-write-outside-map", "invalidate-discards-data"));
  expectAt("host-write-outside-map", "lidar_pipeline.cpp", "(queue_, assemble_");
  expectAt("invalidate-discards-data", "lidar_pipeline.cpp", "void* between");
  EXPECT_THAT(finding("invalidate-discards-data").at("message").get<std::string>(),
              HasSubstr("assemble"));
}

TEST_P(ExampleUnderContents, TheCameraIsBlamedAtTheNextCommand) {
  recordIn(GetParam(), {kCamera});
  ASSERT_THAT(faultsIn(report()), ElementsAre("stale-map-pointer"));
  expectAt("stale-map-pointer", "mali_camera.cpp", "void* ignored");
  EXPECT_THAT(finding("stale-map-pointer").at("fix").get<std::string>(), HasSubstr("dma-buf"));
}

INSTANTIATE_TEST_SUITE_P(, ExampleUnderContents, testing::Values(kContents, kEmulated), nameOf);

TEST_F(Example, GuardsNameTheCameraThreadsStore) {
  recordIn(kAccess, {kCamera});
  ASSERT_THAT(faultsIn(report()), ElementsAre("stale-map-pointer"));
  expectAt("stale-map-pointer", "camera.cpp", "pixels_[row * kWidth + column] =");
}

TEST_F(Example, GuardsNameTheLidarsPlainRead) {
  recordIn(kAccess, {kPlainLidar});
  ASSERT_THAT(faultsIn(report()),
              UnorderedElementsAre("host-write-outside-map", "invalidate-discards-data"));
  expectAt("host-write-outside-map", "lidar.cpp", "= read(stream_");
  expectAt("invalidate-discards-data", "lidar_pipeline.cpp", "void* between");
}

TEST_F(Example, WhatIoUringWritesIsStillFoundUnderGuards) {
  recordIn(kAccess, {kLidar});
  ASSERT_THAT(faultsIn(report()),
              UnorderedElementsAre("host-write-outside-map", "invalidate-discards-data"));
  expectAt("invalidate-discards-data", "lidar_pipeline.cpp", "void* between");
}

}  // namespace
}  // namespace bufscope::test
