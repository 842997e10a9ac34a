#include "tests/verdicts/verdict_test.h"

namespace bufscope::test {
namespace {

namespace fs = std::filesystem;

class Status : public VerdictTest {
 protected:
  void expectNoPass(const std::string& file) const {
    const Outcome text = bufscope({"report", file});
    EXPECT_EQ(text.status, 2);
    EXPECT_THAT(lastLineOf(text.out), HasSubstr("Calls are missing"));
    EXPECT_THAT(text.out, Not(HasSubstr("nothing lost")));
    EXPECT_THAT(text.err, HasSubstr("--allow-incomplete"));
    EXPECT_EQ(report(file)["capture"]["unjudged"][0]["calls_missing"], true);
    const Json log = Json::parse(bufscope({"report", file, "--format", "sarif"}).out);
    EXPECT_EQ(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
    EXPECT_EQ(bufscope({"report", file, "--allow-incomplete"}).status, 0);
  }

  std::string firstHalfOf(const std::string& file) const {
    const std::string bytes = readFile(file);
    writeFile(path("half"), bytes.substr(0, bytes.size() / 2));
    return path("half");
  }

  Words heldCheck() const {
    return {kBufscope, "check", "-o", session(), "--", kPrograms, "held_mistake"};
  }
};

TEST_F(Status, ARunThatWasJudgedWholeSaysNothingElse) {
  const Outcome outcome = check({kPrograms, "correct"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(lastLineOf(outcome.err), Not(HasSubstr("Not checked")));
  EXPECT_EQ(report()["capture"]["unjudged"], Json::array());
}

TEST_F(Status, HalfACaptureIsNoPassAndFixesNothing) {
  run({kTarget, "record", "-o", path("raw"), "--", kPrograms, "late_mistake"}, pocl());
  const std::string half = firstHalfOf(path("raw"));
  expectNoPass(half);

  const Outcome compared = bufscope({"diff", path("raw"), half, "--format", "json"});
  EXPECT_EQ(compared.status, 2);
  const Json diff = Json::parse(compared.out);
  EXPECT_THAT(diff["fixed"], IsEmpty());
  EXPECT_EQ(diff["unseen"][0]["rule"], "kernel-on-mapped-buffer");
  EXPECT_THAT(bufscope({"diff", path("raw"), half, "--format", "sarif"}).out,
              Not(HasSubstr("\"absent\"")));
}

TEST_F(Status, HalfASessionIsNoPass) {
  record({kPrograms, "late_mistake"});
  expectNoPass(firstHalfOf(session()));
}

TEST_F(Status, AWeakerCheckFixesNothing) {
  bufscope({"record", "-o", "before", "--", kPrograms, "frame_is_rewritten_once"});
  record({kPrograms, "frame_is_rewritten_once"}, pocl(), {"--check", "calls"});
  const Json diff = Json::parse(bufscope({"diff", "before", session(), "--format", "json"}).out);
  EXPECT_THAT(faultsIn({{"findings", diff["fixed"]}}), IsEmpty());
  EXPECT_THAT(faultsIn({{"findings", diff["unseen"]}}), ElementsAre("host-write-outside-map"));
}

TEST_F(Status, AKilledRecorderIsNoPass) {
  Child checking({kBufscope, "check", "-o", session(), "--", "sh", "-c",
                  R"("$0" correct; sleep 0.5; kill -KILL $PPID)", kPrograms},
                 pocl());
  EXPECT_EQ(checking.wait().status, 2);
  expectNoPass(session());
}

TEST_F(Status, TwoRunsWithOneOutputEachKeepTheirOwn) {
  for (const bool replaces : {false, true}) {
    fs::remove(path("go"));
    fs::remove(path("test-2.bufscope"));
    ASSERT_EQ(fs::exists(session()), replaces);
    Child first(heldCheck(), pocl(), path(""));
    ASSERT_TRUE(first.waitForOutput("holding"));
    const Outcome second = check({kPrograms, "correct"});
    writeFile(path("go"), "");
    EXPECT_EQ(first.wait().status, 1);
    EXPECT_EQ(second.status, 0);
    EXPECT_THAT(second.err, HasSubstr("test-2.bufscope"));
    EXPECT_THAT(faultsIn(report()), ElementsAre("kernel-on-mapped-buffer"));
    EXPECT_THAT(faultsIn(report(path("test-2.bufscope"))), IsEmpty());
  }
}

TEST_F(Status, AReportDoesNotReplaceASessionBeingRecorded) {
  bufscope({"record", "-o", "other", "--", kPrograms, "correct"});
  Child recording(heldCheck(), pocl(), path(""));
  ASSERT_TRUE(recording.waitForOutput("holding"));
  EXPECT_THAT(bufscope({"report", "other", "--report-file", session()}).err,
              HasSubstr("another bufscope is writing it"));
}

TEST_F(Status, ANearlyFullDiskStillGetsACapture) {
  if (run({"unshare", "-rm", "mount", "-t", "tmpfs", "none", path("")}).status != 0)
    GTEST_SKIP() << "namespaces are not allowed";
  fs::create_directory(path("small"));
  for (const char* size : {"1m", "200k"}) {
    const char* script =
        R"(mount -t tmpfs -o size=$2 none small && "$0" record -o small/s -- "$1" mistake && cp small/s kept)";
    const Outcome outcome =
        run({"unshare", "-rm", "sh", "-c", script, kBufscope, kPrograms, size}, pocl(), path(""));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(faultsIn(report(path("kept"))), ElementsAre("kernel-on-mapped-buffer"));
  }
}

TEST_F(Status, ANewlineInTheProgramsPathCostsNoLines) {
  fs::create_directory(path("two\nlines"));
  fs::copy(kPrograms, path("two\nlines/app"));
  record({path("two\nlines/app"), "mistake"});
  EXPECT_THAT(report()["findings"][0]["location"]["file"].dump(), HasSubstr("programs.c"));
}

}  // namespace
}  // namespace bufscope::test
