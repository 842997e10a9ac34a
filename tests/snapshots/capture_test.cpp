#include "model/database/sqlite.h"
#include "tests/snapshots/snapshot_test.h"

namespace bufscope::test {
namespace {

using Keeping = SnapshotTest;

TEST_F(Keeping, IsOffUnlessAskedFor) {
  record(scenario("five_and_one"));
  EXPECT_THAT(report()["snapshots"], IsEmpty());
  EXPECT_EQ(Database(session(), Database::Mode::Read).value<int>("SELECT count(*) FROM contents"),
            0);
  EXPECT_THAT(bufscope({"replay", session()}).err, HasSubstr("no snapshots"));
}

TEST_F(Keeping, TakesTheFirstLaunchesAtEachSite) {
  const std::string file = keep(scenario("five_and_one"));
  const Json kept = report(file)["snapshots"];
  ASSERT_THAT(kept, SizeIs(3));
  EXPECT_EQ(kept[1]["launch"], 2);
  EXPECT_EQ(kept[1]["location"]["line"], lineWith(kProgramsSource, "The loop."));
  EXPECT_EQ(kept[2]["kernel"], "copy");
  EXPECT_EQ(valuesIn<int>(file, 1, 0, true)[0], 11);
  EXPECT_EQ(valuesIn<int>(file, 1, 0)[0], 12);
  EXPECT_EQ(valuesIn<int>(file, 2, 1)[0], 15);
  EXPECT_THAT(report(keep(scenario("five_and_one"), 0, {"--snapshots", "ALL"}))["snapshots"],
              SizeIs(6));
  EXPECT_THAT(bufscope({"report", file}).out, HasSubstr("Snapshots, with kernel source"));
}

TEST_F(Keeping, RefusesABadCount) {
  for (const char* count : {"0", "-1", "1.5", "some", ""}) {
    const Outcome outcome = record({"true"}, pocl(), {"--snapshots", count});
    EXPECT_EQ(outcome.status, 2) << count;
    EXPECT_THAT(outcome.err, HasSubstr("--snapshots")) << count;
  }
}

TEST_F(Keeping, StoresEqualBytesOnce) {
  const std::string file = keep(scenario("same_weights"), 0, {"--snapshots", "all"});
  EXPECT_THAT(report(file)["snapshots"], SizeIs(8));
  EXPECT_LT(std::filesystem::file_size(file), 6 << 20);
}

TEST_F(Keeping, StopsAtItsLimitAndSaysSo) {
  for (const Words& limit : {Words{"--snapshot-limit", "10M"}, Words{"--max-size", "20M"}}) {
    const std::string file = keep(scenario("same_weights"), 1, Words{"--snapshots", "all"} + limit);
    EXPECT_THAT(report(file)["capture"]["remarks"].dump(), HasSubstr(limit[0]));
    EXPECT_LT(std::filesystem::file_size(file), 12 << 20);
    EXPECT_THAT(valuesIn<int>(file, 1, 0), SizeIs(1 << 20));
  }
}

TEST_F(Keeping, LeavesOutKernelSourceWithTheRest) {
  const std::string file = keep(scenario("five_and_one"), 0, {"--omit", "source"});
  EXPECT_EQ(report(file)["snapshots"][0]["has_source"], false);
  EXPECT_THAT(compared({"replay", file}, 2)["contents"]["not_compared"].dump(),
              HasSubstr("--omit source"));
}

TEST_F(Keeping, SurvivesAFreshAnalysisAndARawCapture) {
  const std::string file = keep(scenario("five_and_one"));
  Database(file, Database::Mode::Write).execute("UPDATE session SET analysis_version = 1");
  EXPECT_EQ(valuesIn<int>(file, 1, 0)[0], 12);
  run(Words{kTarget, "record", "--no-probe", "--snapshots", "2", "-o", path("raw"), "--"} +
          scenario("five_and_one"),
      pocl());
  EXPECT_THAT(compared({"diff", file, path("raw")}, 0)["contents"]["launches"], SizeIs(3));
}

TEST_F(Keeping, HasImagesAndSharedMemory) {
  const std::string images = keep(scenario("images"));
  EXPECT_EQ(valuesIn<unsigned char>(images, 0, 0)[24], 32);
  EXPECT_EQ(valuesIn<float>(images, 0, 1)[0], 4);
  for (const int behindUserEvent : {0, 1}) {
    const std::vector<int> shared =
        valuesIn<int>(keep(scenario("shared_memory"), behindUserEvent), 0, 0);
    EXPECT_THAT(std::span(shared).subspan(2, 2), ElementsAre(10, 11));
  }
}

TEST_F(Keeping, NewBuffersHoldPoisonUnderEmulation) {
  record(scenario("new_buffers_are_empty"), pocl(), {"--no-probe"});
  const std::string plain = run(scenario("new_buffers_are_empty"), pocl()).out;
  const std::string flags = plain.substr(0, plain.rfind(' '));
  EXPECT_EQ(record(scenario("new_buffers_are_empty"), pocl(), kEmulation).out,
            flags + " ffb5c0de\n");
}

TEST_F(Keeping, DoesNotHangADriverThatWorksInsideAFlush) {
  NEEDS(isAvailable(oclgrind()), "Oclgrind");
  const std::string file =
      keep(scenario("many_behind_a_user_event"), 0, {"--snapshots", "all"}, oclgrind());
  EXPECT_EQ(valuesIn<int>(file, 1, 0)[0], 2);
  EXPECT_EQ(valuesIn<int>(file, 51, 0)[0], 52);
}

/// Each adds 1 to 10, once or twice.
class InAnyOrder : public SnapshotTest, public testing::WithParamInterface<const char*> {};

TEST_P(InAnyOrder, KeepsTheValuesOfThatMomentAndChangesNothing) {
  for (const Words& options : {Words(), Words{"--check", "calls"}, kEmulation}) {
    const std::string file = keep(scenario(GetParam()), 0, options);
    const std::size_t kept = report(file)["snapshots"].size();
    ASSERT_EQ(kept, std::string_view(GetParam()).starts_with("array") ? 1 : 2);
    for (std::size_t launch = 0; launch < kept; ++launch) {
      EXPECT_EQ(valuesIn<int>(file, launch, 0, true)[0], 10 + launch);
      EXPECT_EQ(valuesIn<int>(file, launch, 0)[0], 11 + launch);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, InAnyOrder,
                         testing::Values("behind_a_user_event", "overwritten_out_of_order",
                                         "hidden_from_the_host", "array_gone_after_a_wait",
                                         "array_gone_in_a_callback", "refused_first"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace bufscope::test
