#include <algorithm>
#include <map>
#include <sstream>

#include "capture/agent/checks/dmabuf/v4l2_buffer.h"
#include "tests/probe/own_cache.h"
#include "tests/support/product.h"

namespace bufscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

const std::string kScenarios = BUFSCOPE_SOURCE_DIR "/tests/imports/programs/on_board.c";
const std::string kCamera = BUFSCOPE_BUILD_DIR "/bin/dmabuf_camera";

class OnBoard : public WithOwnCache<ProductTest> {
 protected:
  void play(const std::string& scenario, const Words& options = {},
            const Environment& standIn = {}) const {
    Environment environment = pocl();
    environment.insert(standIn.begin(), standIn.end());
    const Outcome outcome =
        record({testProgram("on_board"), scenario}, environment, Words{"--no-probe"} + options);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  /// The stand-in goes after bufscope's libraries, and into the example alone.
  Outcome runExample(const Words& arguments, const Words& options = {}) const {
    const Words preloaded{"sh",
                          "-c",
                          R"(LD_PRELOAD="$LD_PRELOAD:$0" exec "$@")",
                          testProgram("libstand_in_mali.so"),
                          kCamera,
                          "--frames",
                          "6"};
    return record(preloaded + arguments, pocl(), Words{"--no-probe"} + options);
  }

  std::string exported(const std::string& format) const {
    const Outcome outcome = bufscope({"export", "--format", format, "-o", path(format), session()});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return readFile(path(format));
  }

  /// "BUFFER KIND BYTES" for each exported span that was observed and whose kind begins so.
  Words marks(const std::string& kind) const {
    constexpr std::size_t kKind = 3, kBuffer = 5, kBytes = 6;
    Words found;
    std::istringstream rows(exported("csv"));
    for (std::string row; std::getline(rows, row);) {
      Words cells;
      std::istringstream line(row);
      for (std::string cell; std::getline(line, cell, ',');) cells.push_back(cell);
      if (cells.at(kKind).starts_with(kind) && cells.back().starts_with('0'))
        found.push_back(cells[kBuffer] + " " + cells[kKind] + " " + cells[kBytes]);
    }
    return found;
  }

  void expectOnly(const std::string& rule, const std::string& scenario) const {
    const Json json = report();
    ASSERT_THAT(faultsIn(json), ElementsAre(rule));
    const Json& finding = json["findings"][0];
    EXPECT_EQ(finding["location"]["line"], lineWith(kScenarios, "// blamed: " + scenario));
    EXPECT_EQ(finding["count"], 1);
  }
};

TEST_F(OnBoard, EachKindOfImportIsABufferAndSharesItsDmaBufsMarks) {
  play("imports", {}, {{"STAND_IN_QCOM", "1"}});
  const Json json = report();
  Words buffers;
  for (const Json& each : json.at("buffers"))
    buffers.push_back(each["name"].get<std::string>() + " " + each["kind"].get<std::string>() +
                      " " + each["bytes"].dump());
  EXPECT_THAT(buffers,
              ElementsAre("dma-buf import 4096", "host import 1024", "external import 2048",
                          "qualcomm import 512", "array buffer 256"));
  EXPECT_THAT(marks("cache"), ElementsAre("dma-buf cache-clean 4096", "external cache-clean 2048",
                                          "qualcomm cache-clean 512", "array cache-clean 256"));
  EXPECT_THAT(faultsIn(json), IsEmpty());
}

TEST_F(OnBoard, RequestsThatFailOrGoElsewhereLeaveNoMarkAndKeepErrno) {
  play("failedAndForeignRequests");
  EXPECT_THAT(marks("cache") + marks("camera"), IsEmpty());
  EXPECT_THAT(faultsIn(report()), IsEmpty());
}

TEST_F(OnBoard, CacheWorkIsInferredOnlyWhereTheDriversRequestsAreNotSeen) {
  play("maliMaps", {}, {{"STAND_IN_SILENT", "1"}});
  EXPECT_THAT(exported("csv"), testing::HasSubstr("cache-clean,implied by the unmap"));
  play("maliMaps");
  EXPECT_THAT(exported("csv"), testing::Not(testing::HasSubstr("implied")));
}

TEST_F(OnBoard, MalisRequestsLandOnTheMappedBufferAtAnyCheckLevel) {
  for (const char* level : {"calls", "contents"}) {
    play("maliMaps", {"--check", level});
    EXPECT_THAT(marks("cache"),
                ElementsAre("mapped cache-invalidate 512", "mapped cache-clean 512"));
  }
  play("maliMaps", {}, {{"STAND_IN_SILENT", "1"}});
  EXPECT_THAT(marks("cache"), IsEmpty());
}

TEST_F(OnBoard, KgslObjectsAreFoundByTheirMappings) {
  play("kgsl");
  EXPECT_THAT(marks("cache"),
              ElementsAre("array cache-clean-and-invalidate 4096", "array cache-clean 128"));
}

TEST_F(OnBoard, VivanteIsDecodedOnlyForAKnownRelease) {
  play("vivante", {}, {{"STAND_IN_DRIVER_VERSION", "OpenCL 3.0 V6.4.11.p2.745085"}});
  EXPECT_THAT(marks("cache"), ElementsAre("array cache-invalidate 640"));
  play("vivante", {}, {{"STAND_IN_DRIVER_VERSION", "OpenCL 1.2 V6.2.4.p4.190076"}});
  EXPECT_THAT(marks("cache"), IsEmpty());
}

TEST_F(OnBoard, ACameraAloneIsNotCaptured) {
  const Outcome outcome = record({testProgram("on_board"), "cameraWithoutOpenCl"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no OpenCL call"));
}

TEST_F(OnBoard, AWriteInABracketForReadingIsUnsynced) {
  play("unsynced");
  expectOnly("dma-buf-unsynced", "unsynced");
}

class CameraMistake : public OnBoard, public testing::WithParamInterface<const char*> {};
class LookAlike : public CameraMistake {};
std::string nameOf(const testing::TestParamInfo<const char*>& info) { return info.param; }

TEST_P(CameraMistake, IsBlamedAtTheCommand) {
  play(GetParam(), {"--check", "calls"});
  expectOnly("used-while-camera-owns", GetParam());
  EXPECT_THAT(marks("camera"), SizeIs(1));
}
INSTANTIATE_TEST_SUITE_P(, CameraMistake,
                         testing::Values("queuedBeforeOpenCl", "exported", "queuedInFlight",
                                         "queuedThroughMap"),
                         nameOf);

TEST_P(LookAlike, GetsNoFinding) {
  play(GetParam());
  EXPECT_THAT(faultsIn(report()), IsEmpty());
}
INSTANTIATE_TEST_SUITE_P(, LookAlike,
                         testing::Values("syncedOrNotTheCpu", "consistencyIsNotTheProgramsJob",
                                         "writtenByAnotherDevice", "givenBackInTime",
                                         "ringAndOutput", "uploadedInTurn", "sentToAnotherProcess",
                                         "inheritedByAnotherProgram", "rockchip"),
                         nameOf);

TEST_F(OnBoard, TheHostSideOfATransferMustNotBeQueued) {
  for (const char* scenario :
       {"uploadedWhileQueued", "queuedWhileUploading", "copiedWhileQueued"}) {
    SCOPED_TRACE(scenario);
    play(scenario, {"--check", "calls"});
    expectOnly("used-while-camera-owns", scenario);
  }
}

TEST_F(OnBoard, GuardsNameTheLoadFromAQueuedFrame) {
  play("readWhileQueued", {"--check", "access"});
  expectOnly("used-while-camera-owns", "readWhileQueued");
  play("uploadedInTurn", {"--check", "access"});
  EXPECT_THAT(faultsIn(report()), IsEmpty());
}

TEST_F(OnBoard, ACamerasWriteIsNotTheHosts) {
  play("filledWithNoMap");
  expectOnly("host-write-outside-map", "filledWithNoMap");
  const Json finding = report()["findings"][0];
  EXPECT_THAT(finding["message"], testing::StartsWith("The camera filled"));
  EXPECT_THAT(finding["fix"], HasSubstr("before VIDIOC_QBUF"));
}

TEST_F(OnBoard, ADmaBufThatWasSentAwayIsUnjudged) {
  play("sentToAnotherProcess");
  EXPECT_THAT(report()["capture"]["unjudged"].dump(), HasSubstr("dma-buf"));
}

TEST_F(OnBoard, APartialSyncIsDrawnWithItsSize) {
  play("rockchip");
  EXPECT_THAT(marks("cache"), ElementsAre("dma-buf cache-clean 64"));
}

TEST_F(OnBoard, OnlyOneOfVivantesFlagsMeansAPhysicalAddress) {
  play("vivantesFlags", {}, {{"STAND_IN_VIVANTE", "1"}});
  expectOnly("host-memory-freed", "vivantesFlags");
}

TEST_F(OnBoard, DeviceTimesFollowWhatTheProbeFoundOfProfiling) {
  const auto recordedWith = [this](const std::string& behaviour, const std::string& times) {
    const Environment environment =
        withCache(pocl() + Environment{{"STAND_IN_PROFILING", behaviour},
                                       {"STAND_IN_DRIVER_VERSION", behaviour}});
    const Outcome outcome =
        record({testProgram("on_board"), "launches"}, environment, {"--device-times", times});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report();
  };
  EXPECT_THAT(recordedWith("none", "auto")["capture"]["remarks"].dump(),
              HasSubstr("has no profiling"));

  EXPECT_EQ(recordedWith("waits", "auto")["devices"][0]["timed_commands"], 2);
  const Json probed = recordedWith("waits", "auto");
  EXPECT_EQ(probed["devices"][0]["timed_commands"], 0);
  EXPECT_THAT(probed["capture"]["remarks"].dump(), HasSubstr("wait for the one before"));
  EXPECT_EQ(recordedWith("waits", "always")["devices"][0]["timed_commands"], 2);
}

TEST_F(OnBoard, TheExampleHasBothMistakes) {
  EXPECT_EQ(runExample({}).out, "6 of 6 frames right\n");
  EXPECT_THAT(faultsIn(report()),
              UnorderedElementsAre("dma-buf-unsynced", "used-while-camera-owns"));
}

TEST_F(OnBoard, TheFixedExampleShowsOwnershipAndCacheMarks) {
  for (const char* level : {"access", "contents"}) {
    const Outcome outcome = runExample({"--fixed"}, {"--check", level});
    EXPECT_EQ(outcome.out, "6 of 6 frames right\n") << outcome.err;
    EXPECT_THAT(faultsIn(report()), IsEmpty());
    EXPECT_THAT(marks("camera"), Contains("frame 1 camera-owns 307200").Times(3));
  }
  const Words cache = marks("cache");
  EXPECT_THAT(cache, Contains("frame 1 cache-invalidate 307200").Times(2));
  EXPECT_THAT(cache, Contains("thresholds cache-clean 480").Times(6));
  EXPECT_THAT(cache, Contains("counts cache-invalidate 1920").Times(6));
  EXPECT_THAT(exported("perfetto"), HasSubstr("cache clean: DMA_BUF_SYNC_END"));
}

TEST_F(OnBoard, TheExampleSaysWhatItNeeds) {
  if (std::filesystem::exists("/dev/video0")) GTEST_SKIP() << "this machine has a camera";
  const Outcome outcome = run({kCamera}, pocl());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot open /dev/video0"));
}

TEST(V4l2Buffer, ThirtyTwoBitLayoutsAreToldApartByTheirSize) {
  using agent::V4l2Buffer;
  for (const auto& [size, memoryAt] :
       std::map<std::size_t, std::size_t>{{68, 48}, {76, 56}, {80, 60}}) {
    std::vector<std::uint32_t> words(size / 4, UINT32_MAX);
    words[0] = 3;
    words[1] = 1;
    std::ranges::copy(std::array{2U, 0x7000U, 640U}, &words[memoryAt / 4]);
    const auto buffer = V4l2Buffer::decode({reinterpret_cast<char*>(words.data()), size});
    ASSERT_TRUE(buffer);
    EXPECT_EQ(buffer->index, 3);
    EXPECT_EQ(buffer->memory, V4l2Buffer::kUserPointer);
    EXPECT_EQ(buffer->own.where, 0x7000);
    EXPECT_EQ(buffer->own.length, 640);
    EXPECT_EQ(buffer->planeSize(), 60);
  }
  EXPECT_FALSE(V4l2Buffer::decode(std::vector<char>(72)));
}

}  // namespace
}  // namespace bufscope::test
