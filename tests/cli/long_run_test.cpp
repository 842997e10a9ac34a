// --duration and --max-size.
#include <csignal>

#include "capture/posix/quantities.h"
#include "tests/support/product.h"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Quantities, AreReadAsPeopleTypeThem) {
  for (const char* text : {"1536K", "1.5M", "1.5 MiB", "1.5mb", "1572864"})
    EXPECT_EQ(posix::parseSize(text, "--size", "4K"), 1572864) << text;
  for (const char* text : {"5400", "5400s", "90 min", "90M", "1.5h", "5400000ms"})
    EXPECT_EQ(posix::parseDuration(text, "--time"), 5'400'000'000'000) << text;
  for (const char* text : {"", "M", "-5M", "1K", "5X", "1e9", "2000G", "nan"})
    EXPECT_THROW(posix::parseSize(text, "--size", "4K"), std::runtime_error) << text;
  for (const char* text : {"", "0", "h", "8 hours", "1:30"})
    EXPECT_THROW(posix::parseDuration(text, "--time"), std::runtime_error) << text;
}

class LongRun : public ProductTest {
 protected:
  static Words load(const char* name, const char* count) {
    return {testProgram("bench_load"), name, count};
  }
};

TEST_F(LongRun, ABadQuantityIsRefusedBeforeAnythingRuns) {
  const Outcome outcome = record({"touch", path("ran")}, pocl(), {"--max-size", "1M"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--max-size cannot be '1M'"));
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

TEST_F(LongRun, DurationStopsAProgramThatWouldGoOnAndThatIsNoFailure) {
  const Outcome outcome = bufscope(Words{"check", "--duration", "2s", "-o", session(), "--"} +
                                   load("camera", "1000000000"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("--duration had passed"));
  EXPECT_EQ(report()["capture"]["time_ran_out"], true);
}

TEST_F(LongRun, DurationLeavesAShorterRunItsOwnStatus) {
  const Words failing{"sh", "-c", testProgram("bench_load") + " calls 8; exit 7"};
  EXPECT_EQ(record(failing, pocl(), {"--duration", "1h"}).status, 7);
  EXPECT_EQ(report()["capture"]["time_ran_out"], false);
}

TEST_F(LongRun, MaxSizeKeepsFindingsTotalsAndTheNewestDetail) {
  ASSERT_EQ(record(load("findings", "40000"), pocl(), {"--max-size", "4M"}).status, 0);
  EXPECT_LE(std::filesystem::file_size(session()), 4 << 20);
  const Json json = report();
  EXPECT_THAT(faultsIn(json), ElementsAre("kernel-on-mapped-buffer"));
  EXPECT_EQ(json["findings"][0]["count"], 40004);
  EXPECT_GE(json["capture"]["calls"], 120000);
  EXPECT_GT(json["capture"]["detail_from_ns"], 0);
  EXPECT_THAT(bufscope({"report", session()}).out, HasSubstr("frames: 39,999, median"));

  ASSERT_EQ(bufscope({"export", session(), "--format", "csv", "-o", "kept.csv"}).status, 0);
  EXPECT_THAT(readFile(path("kept.csv")), HasSubstr("clEnqueueNDRangeKernel"));
  const char* keepsOnlyTheNewest = "SELECT min(call) > 1000, max(call) > 120000 FROM commands";
  EXPECT_EQ(run({"sqlite3", session(), keepsOnlyTheNewest}).out, "1|1\n");
}

TEST_F(LongRun, DroppedBuffersStillCount) {
  ASSERT_EQ(record(load("queues", "120000"), pocl(), {"--max-size", "4M"}).status, 0);
  const Json json = report();
  const std::size_t dropped = json["capture"]["dropped_buffers"];
  EXPECT_GT(dropped, 0);
  EXPECT_THAT(
      bufscope({"report", session()}).out,
      HasSubstr(std::to_string(json["buffers"].size() + dropped) + " buffers, nothing lost"));
}

TEST_F(LongRun, ATrimmedSessionWhoseRecorderWasKilledStillOpens) {
  Child recorder(Words{kBufscope, "record", "--max-size", "4M", "-o", session(), "--"} +
                     load("findings", "1000000000"),
                 pocl());
  const Words ask{"sqlite3", "-readonly", session(), "SELECT detail_from > 0 FROM run"};
  for (int round = 0; round < 1000 && run(ask).out != "1\n"; ++round) usleep(100'000);
  kill(-recorder.pid(), SIGKILL);
  recorder.wait();
  const Json json = report();
  EXPECT_THAT(faultsIn(json), testing::Contains("kernel-on-mapped-buffer"));
  EXPECT_THAT(json["capture"]["remarks"].dump(), HasSubstr("interrupted"));
}

}  // namespace
}  // namespace bufscope::test
