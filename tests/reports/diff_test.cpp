#include "tests/reports/small_program.h"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Diff : public SmallProgramTest {
 protected:
  Json compare(const std::string& before, const std::string& after,
               const Words& flags = {"-g"}) const {
    return parsed(
        {"diff", capture("old", before, flags), capture("new", after, flags), "--format", "json"});
  }

  /// Counted from the first line of the program's body.
  static std::vector<int> lines(const Json& findings) {
    std::vector<int> numbers;
    for (const Json& finding : faults(findings))
      numbers.push_back(finding.at("location").at("line").get<int>() - kFirstLine + 1);
    return numbers;
  }
};

TEST_F(Diff, FailsOnlyOnNewFindings) {
  const std::string one = capture("one", leakOn("left"));
  const std::string two = capture("two", leakOn("right") + leakOn("left"));
  const Outcome worse = bufscope({"diff", one, two, "--fail-on", "warning"});
  EXPECT_EQ(worse.status, 1);
  EXPECT_THAT(worse.out, testing::AllOf(HasSubstr("New:\ntwo/src/camera.c:3: warning"),
                                        Not(HasSubstr("incomplete"))));
  EXPECT_EQ(bufscope({"diff", one, two}).status, 0);
  EXPECT_EQ(bufscope({"diff", two, two, "--fail-on", "note"}).status, 0);
  const Outcome better = bufscope({"diff", two, one, "--fail-on", "warning"});
  EXPECT_EQ(better.status, 0);
  EXPECT_THAT(better.out, HasSubstr("Fixed:\ntwo/src/camera.c:3: warning"));
  EXPECT_EQ(bufscope({"diff", one, "missing"}).status, 2);

  writeFile(path("my.supp"), "buffer=right*");
  EXPECT_EQ(bufscope({"diff", one, two, "--fail-on", "warning", "--suppress", "my.supp"}).status,
            0);
}

TEST_F(Diff, TellsApartFindingsInOneFunction) {
  const Json diff = compare(leakOn("left") + leakOn("right"),
                            "\n\n" + leakOn("left", "other") + "  " + leakOn("left"));
  EXPECT_THAT(lines(diff.at("new")), ElementsAre(3));
  EXPECT_THAT(lines(diff.at("fixed")), ElementsAre(2));
  EXPECT_THAT(lines(diff.at("unchanged")), ElementsAre(4));
}

TEST_F(Diff, TellsApartEqualLinesByTheirNeighbours) {
  const std::string kept = "clFlush(queue);\n" + leakOn("left");
  const Json diff = compare(kept, leakOn("left") + kept);
  EXPECT_THAT(lines(diff.at("new")), ElementsAre(1));
}

TEST_F(Diff, FollowsALineThatWasEdited) {
  const Json diff = compare(leakOn("left"), leakOn("left", "other"));
  EXPECT_THAT(lines(diff.at("new")), IsEmpty());
  EXPECT_THAT(lines(diff.at("fixed")), IsEmpty());
}

TEST_F(Diff, DoesNotLetAFixHideANewFinding) {
  const std::string mended = "{\n" + leakOn("left").substr(7) + "clReleaseEvent(event); }\n";
  const Json diff =
      compare("REPEAT\n" + leakOn("left").substr(7), "REPEAT " + mended + leakOn("left", "other"));
  EXPECT_THAT(lines(diff.at("new")), ElementsAre(4));
  EXPECT_THAT(lines(diff.at("fixed")), ElementsAre(2));
}

TEST_F(Diff, MatchesWithoutDebugInformation) {
  for (const Words& flags : {Words{}, Words{"-s"}}) {
    const Json diff = compare(leakOn("left"), leakOn("right") + leakOn("left"), flags);
    ASSERT_EQ(faults(diff.at("new")).size(), 1);
    EXPECT_THAT(faults(diff.at("new"))[0].at("message").get<std::string>(),
                HasSubstr("right camera"));
    EXPECT_THAT(faults(diff.at("fixed")), IsEmpty());
  }
}

TEST_F(Diff, ShowsTheChangeInTotals) {
  const Json diff = compare(leakOn("left"), "clReleaseMemObject(make(\"third\"));\n");
  EXPECT_EQ(diff.at("change").at("transferred_bytes"), -20 * 64);
  EXPECT_EQ(diff.at("change").at("peak_bytes"), 4096);
  EXPECT_EQ(diff.at("change").at("waiting_ns"),
            diff.at("/after/totals/waiting_ns"_json_pointer).get<std::int64_t>() -
                diff.at("/before/totals/waiting_ns"_json_pointer).get<std::int64_t>());
  EXPECT_THAT(bufscope({"diff", "old.bufscope", "new.bufscope"}).out,
              testing::ContainsRegex(R"(peak memory +8 KiB +12 KiB +\+4 KiB \(\+50\.0%\))"));
}

TEST_F(Diff, GivesSarifABaselineState) {
  const Json log = parsed({"diff", capture("old", leakOn("left") + leakOn("right")),
                           capture("new", "\n\n" + leakOn("left") + leakOn("left", "other")),
                           "--format", "sarif"});
  std::map<int, std::string> states;
  for (const Json& result : faultResults(log)) {
    const Json& place = result.at("locations").at(0).at("physicalLocation");
    EXPECT_EQ(place.at("artifactLocation").at("uri"), "src/camera.c");
    states[place.at("region").at("startLine").get<int>()] = result.at("baselineState");
  }
  EXPECT_EQ(states, (std::map<int, std::string>{{5, "unchanged"}, {6, "new"}}));
  EXPECT_EQ(log.at("/runs/0/properties/fixedResults/0/baselineState"_json_pointer), "absent");
}

TEST_F(Diff, SaysWhenACaptureIsIncomplete) {
  const std::string whole = capture("whole", leakOn("left"));
  const std::string killed = capture("killed", "raise(SIGKILL);\n");
  for (const char* format : {"text", "json", "sarif"}) {
    EXPECT_THAT(bufscope({"diff", whole, killed, "--format", format}).out,
                HasSubstr("The later capture is incomplete"));
    EXPECT_THAT(bufscope({"diff", killed, whole, "--format", format}).out,
                HasSubstr("The earlier capture is incomplete"));
  }
}

}  // namespace
}  // namespace bufscope::test
