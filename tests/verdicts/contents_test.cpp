#include "model/query/blind_spots.h"
#include "tests/verdicts/verdict_test.h"

namespace bufscope::test {
namespace {

using Contents = VerdictTest;

TEST_F(Contents, CheckComparesEverything) {
  EXPECT_EQ(check({kPrograms, "word_is_changed_once"}).status, 1);
  const Json json = report();
  EXPECT_THAT(faultsIn(json), ElementsAre("host-write-outside-map"));
  EXPECT_EQ(json["capture"]["fingerprinted_bytes"], json["capture"]["handed_over_bytes"]);
  EXPECT_THAT(unjudgedIn(json), IsEmpty());
}

TEST_F(Contents, NoBudgetMissesARewrittenFrame) {
  for (const char* scenario : {"frame_is_rewritten_once", "slot_of_a_ring_is_rewritten_once"}) {
    for (const Words& budget : {Words(), Words{"--budget", "0"}}) {
      record({kPrograms, scenario}, pocl(), budget);
      const Json json = report();
      ASSERT_THAT(faultsIn(json), ElementsAre("host-write-outside-map")) << scenario;
      EXPECT_EQ(json["findings"][0]["count"], 1);
    }
  }
}

TEST_F(Contents, SamplingIsStatedAndLeavesTheStatusAlone) {
  const Outcome outcome = check({kPrograms, "correct"}, {"--budget", "0%"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(lastLineOf(outcome.err), HasSubstr("Not fully checked: sampled contents"));
  EXPECT_EQ(report()["capture"]["unjudged"][0]["calls_missing"], false);
  const Json log = Json::parse(bufscope({"report", session(), "--format", "sarif"}).out);
  const Json& invocation = log["runs"][0]["invocations"][0];
  EXPECT_EQ(invocation["executionSuccessful"], true);
  EXPECT_EQ(invocation["toolExecutionNotifications"][0]["properties"]["subject"],
            "sampled contents");
}

TEST_F(Contents, AWholeBudgetComparesEverythingInARecording) {
  record({kPrograms, "word_is_changed_once"}, pocl(), {"--budget", "100"});
  EXPECT_THAT(faultsIn(report()), ElementsAre("host-write-outside-map"));
  for (const char* bad : {"101", "-1", "half"})
    EXPECT_THAT(check({kPrograms, "correct"}, {"--budget", bad}).err, HasSubstr("from 0 to 100"));
}

TEST_F(Contents, ALimitOfTheAgentIsCounted) {
  EXPECT_EQ(check({kPrograms, "never_waits"}).status, 0);
  EXPECT_THAT(unjudgedIn(report()), Contains("many commands in flight"));
  check({kPrograms, "correct"}, {"--inject", "layer"});
  EXPECT_THAT(unjudgedIn(report()), ElementsAre("freed host memory", "sizes of heap arrays"));
}

class UnknownCall : public VerdictTest {
 protected:
  Json checked(const char* scenario, const Words& options = {}) const {
    Environment environment = pocl();
    environment["OPENCL_LAYERS"] = testProgram("libstand_in_extensions.so");
    check({kPrograms, scenario}, options, environment);
    return report();
  }
};

TEST_F(UnknownCall, OnAnIdleQueueOrdersNothing) {
  for (const char* scenario : {"race_around_a_setter", "race_around_another_call"}) {
    const Json json = checked(scenario);
    EXPECT_THAT(faultsIn(json), ElementsAre("unordered-access")) << scenario;
    EXPECT_THAT(unjudgedIn(json), Contains(HasSubstr("QueueHintSTANDIN")));
  }
}

TEST_F(UnknownCall, MayWaitForItsEventsAndWriteItsBuffers) {
  for (const Words& options : {Words(), Words{"--check", "access"}}) {
    const Json json = checked("unknown_command_orders_and_writes", options);
    EXPECT_THAT(faultsIn(json), IsEmpty());
    EXPECT_EQ(json["program"]["exit_code"], 0);
  }
}

using DeviceTimes = VerdictTest;

TEST_F(DeviceTimes, AreReadAfterTheirQueueIsReleased) {
  record({kPrograms, "queue_is_released_before_its_launch_ends"});
  const Json json = report();
  EXPECT_EQ(json["devices"][0]["estimated_commands"], 0);
  EXPECT_THAT(json["capture"]["remarks"], IsEmpty());
}

TEST_F(DeviceTimes, AreSampledInAFloodUnlessAllAreAskedFor) {
  const Words flood{testProgram("bench_load"), "launch", "60000"};
  record(flood);
  Json json = report();
  EXPECT_GT(json["devices"][0]["timed_commands"], 4000);
  EXPECT_GT(json["devices"][0]["estimated_commands"], 0);
  EXPECT_THAT(json["capture"]["remarks"].dump(),
              HasSubstr("To time all, use --device-times always"));
  EXPECT_THAT(faultsIn(json), IsEmpty());
  EXPECT_THAT(bufscope({"report", session()}).out, HasSubstr("(estimated from"));

  record(flood, pocl(), {"--device-times", "always"});
  json = report();
  EXPECT_EQ(json["devices"][0]["timed_commands"], 60'004);
  EXPECT_THAT(json["capture"]["remarks"], IsEmpty());
}

TEST_F(Contents, AnArrayThatCannotBeReadIsNoCrash) {
  for (const char* scenario : {"array_is_closed_between_frames", "array_is_cut_between_frames"}) {
    check({kPrograms, scenario});
    EXPECT_EQ(report()["program"]["exit_code"], 0) << scenario;
  }
}

TEST_F(Contents, ABuildWithoutOptionsFindsWhatAPlainRunHasCached) {
  Environment driver = pocl();
  driver["POCL_CACHE_DIR"] = path("kernels");
  const Words program{testProgram("bench_load"), "launch", "1"};
  const auto cached = [&] {
    std::set<std::filesystem::path> folders;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path("kernels")))
      if (entry.is_directory()) folders.insert(entry.path());
    return folders;
  };
  ASSERT_EQ(run(program, driver).status, 0);
  const auto before = cached();
  ASSERT_EQ(record(program, driver, {"--no-probe"}).status, 0);
  EXPECT_EQ(cached(), before);
}

TEST(Manual, ListsAsUnseenJustWhatReportsSay) {
  std::set<std::string> said;
  const std::set kinds{BufferKind::Import, BufferKind::Svm, BufferKind::Usm, BufferKind::Managed};
  for (const char* level : {"calls", "contents", "access", "kernels"})
    for (const std::string& spot : blindSpots({.check = level}, kinds)) said.insert(spot);

  const std::string manual = readFile(BUFSCOPE_SOURCE_DIR "/docs/unjudged.md");
  std::istringstream lines(manual.substr(manual.find("| cannot be seen")));
  std::set<std::string> listed;
  for (std::string line; std::getline(lines, line) && line.starts_with('|');)
    listed.insert(line.substr(2, line.find(" |", 2) - 2));
  std::erase_if(listed, [](const std::string& cell) {
    return cell == "cannot be seen" || cell.starts_with("--");
  });
  EXPECT_EQ(listed, said);
}

}  // namespace
}  // namespace bufscope::test
