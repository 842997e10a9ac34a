#include "capture/wire/packing.h"
#include "model/database/sqlite.h"
#include "model/session/open.h"
#include "tests/simulation/simulation_test.h"

namespace bufscope::test {
namespace {

class Simulating : public SimulationTest {
 protected:
  /// Of contents, in the session's tables and in its stream.
  int countContents() const {
    Database database(session(), Database::Mode::Read);
    int count = database.value<int>("SELECT count(*) FROM contents").value_or(0);
    for (Rows rows = database.query("SELECT frame FROM stream"); rows.next();)
      wire::decodeFrame(rows.take<std::string>(), [&](const wire::Record& record) {
        count += record.kind == wire::Kind::Chunk || record.kind == wire::Kind::Contents ? 1 : 0;
      });
    return count;
  }
};

constexpr const char* kOverrunSteps = "full 4080; run set 1024 32 b0";

TEST_F(Simulating, KeepsItsConclusionsAndNoContents) {
  const Json json =
      checked("", "new 4096; new 4096; write 0 0 2048; run copy 1024 0 b0 b1; read 1 0 4096");
  EXPECT_EQ(json["capture"]["check"], "kernels");
  EXPECT_EQ(json["kernels"][0]["simulated_launches"], 1);
  EXPECT_THAT(json["snapshots"], IsEmpty());
  EXPECT_EQ(countContents(), 0);

  const std::vector<TracedUse> uses = openSession(session())->kernels().tracedUses(BufferId{1});
  ASSERT_EQ(uses.size(), 1);
  EXPECT_EQ(uses[0].read + ", " + uses[0].written, "all, nothing");
  Database(session(), Database::Mode::Write).run("UPDATE session SET analysis_version = 0");
  EXPECT_EQ(report()["findings"], json["findings"]);
}

TEST_F(Simulating, TheSampleOpensWithItsFindings) {
  EXPECT_THAT(faultsIn(report(BUFSCOPE_SOURCE_DIR "/tests/samples/traces-1.bufscope")),
              testing::UnorderedElementsAre("kernel-out-of-bounds", "kernel-data-race",
                                            "read-before-write"));
}

TEST_F(Simulating, KeepsTheSnapshotsThatAreAskedFor) {
  const Json json =
      checked("", "full 4080; run set 4 0 b0; run set 1024 32 b0", {"--snapshots", "1"});
  EXPECT_THAT(faultsIn(json), ElementsAre("kernel-out-of-bounds"));
  EXPECT_EQ(json["snapshots"].size(), 1);
  EXPECT_EQ(bufscope({"replay", session()}).status, 0);
}

TEST_F(Simulating, QuotesNoKernelWhereSourceIsOmitted) {
  const Json json = checked("", kOverrunSteps, {"--omit", "source"});
  EXPECT_THAT(faultsIn(json), ElementsAre("kernel-out-of-bounds"));
  EXPECT_THAT(json["findings"].dump(), Not(HasSubstr("a[I]")));
}

TEST_F(Simulating, ARawCaptureIsSimulatedWhenItIsOpened) {
  const Outcome recorded =
      run({kTarget, "record", "--no-probe", "--check", "kernels", "-o", path("raw"), "--", kSteps,
           kCommonKernels, "full 4080", "run set 1024 32 b0"},
          pocl());
  ASSERT_EQ(recorded.status, 0) << recorded.err;
  EXPECT_THAT(faultsIn(report(path("raw"))), ElementsAre("kernel-out-of-bounds"));
}

TEST_F(Simulating, AKernelThatCannotBeSimulatedCostsOnlyItself) {
  // Here the last group runs first, and on PoCL the first.
  const Json json = checked(R"(
      kernel void hangs(volatile G int* a) { if (I == 0) a[0] = 1; while (a[0] == 0) {} }
      kernel void lacks(G int* a) { a[I] = __builtin_popcount(a[I]); }
      kernel void crashes(G int* a) { int4 v = 1; if (I == 9) v[a[1] << 28] = 2; vstore4(v, 0, a + 4); })",
                            std::string(kOverrunSteps) +
                                "; full 64; run hangs 2 1 b1; run lacks 4 0 b1; run crashes 10 0 "
                                "b1; run twice 1024 0 b0 b0",
                            {"--kernel-time", "1s"});
  EXPECT_THAT(
      json["capture"]["unjudged"].dump(),
      testing::AllOf(HasSubstr("'hangs' was not simulated, since it takes too long"),
                     HasSubstr("'lacks' was not simulated, since Oclgrind lacks the function"),
                     HasSubstr("'crashes' was not simulated, since Oclgrind crashed")));
  EXPECT_EQ(json["findings"][0]["count"], 2) << json["findings"].dump(1);
}

TEST_F(Simulating, ALargeLaunchIsSimulatedAtItsEdges) {
  const Json json =
      checked("", "new 67108848; run set 16777216 64 b0; new 67108864; run twice 16777200 16 b0 b1",
              {"--kernel-time", "200ms"});
  EXPECT_THAT(faultsIn(json), ElementsAre("kernel-out-of-bounds"));
  EXPECT_THAT(json["capture"]["unjudged"].dump(),
              testing::ContainsRegex(
                  "'twice' was simulated for .* the edges first.*--kernel-time [0-9]+ would"));
}

TEST_F(Simulating, FollowsGenericPointers) {
  NEEDS(isAvailable(intelCpu()), "Intel's CPU runtime");
  Environment environment = intelCpu();
  environment["BUILD_OPTIONS"] = "-cl-std=CL2.0";
  const Json json = checked("void put(int* p) { p[I] = 1; } kernel void k(G int* a) { put(a); }",
                            "new 60; run k 16 0 b0", {}, environment);
  EXPECT_THAT(faultsIn(json), ElementsAre("kernel-out-of-bounds")) << json["capture"].dump(1);
}

TEST_F(Simulating, ADiffDoesNotCallItFixedWhereKernelsWereNotChecked) {
  checked("", kOverrunSteps);
  std::filesystem::rename(session(), path("before"));
  record({kSteps, kCommonKernels, "full 4080", "run set 1024 32 b0"});
  EXPECT_THAT(
      Json::parse(bufscope({"diff", path("before"), session(), "--format", "json"}).out)["fixed"]
          .dump(),
      "[]");
}

}  // namespace
}  // namespace bufscope::test
