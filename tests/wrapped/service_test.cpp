#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "tests/support/product.h"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kService = testProgram("service");
const std::string kSource = BUFSCOPE_SOURCE_DIR "/tests/wrapped/programs/service.cpp";

template <typename Condition>
bool comesTrue(Condition condition) {
  for (int tries = 0; tries < 600 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return condition();
}

pid_t pidIn(const std::string& output) { return std::stoi(output.substr(output.find(" of ") + 4)); }

class Service : public ProductTest {
 protected:
  /// With its live lines on stdout.
  Words check(const Words& arguments, const Words& options = {}) const {
    return Words{"sh",    "-c",        "exec \"$@\" 2>&1", "sh", kBufscope,
                 "check", "--fail-on", "warning",          "-o", session()} +
           options + Words{"--", kService} + arguments;
  }

  /// As by Ctrl+C, once it has got to that frame.
  Outcome interruptedAt(int frame, const Words& arguments, int signal = SIGINT) const {
    Child child(check(arguments), pocl());
    EXPECT_TRUE(child.waitForOutput("frame " + std::to_string(frame)));
    kill(-child.pid(), signal);
    return child.wait();
  }
};

TEST_F(Service, GrowthIsALeakWhateverIsFreedAfterTheInterrupt) {
  EXPECT_EQ(interruptedAt(40, {"buffers"}).status, 1);
  const Json json = report();
  ASSERT_THAT(faultsIn(json), ElementsAre("buffer-leak"));
  EXPECT_EQ(json["findings"][0]["location"]["line"], lineWith(kSource, "keeps buffers"));

  const Json& site = json["memory"]["sites"][0];
  EXPECT_EQ(site["name"], "history[]");
  EXPECT_EQ(site["location"]["line"], lineWith(kSource, "keeps buffers"));
  EXPECT_GE(json["findings"][0]["count"].get<int>() + 1, site["buffers"]);
  EXPECT_EQ(site["peak_bytes"], site["buffers"].get<std::uint64_t>() << 20);
  EXPECT_EQ(site["final_bytes"], 0);
  EXPECT_THAT(bufscope({"report", session()}).out,
              testing::ContainsRegex("at their peak:\n +[0-9]+ MiB .*service.cpp:[0-9]+: history"));
}

TEST_F(Service, SoIsGrowthOfEventsMapsAndOtherObjects) {
  for (const auto& [kept, rule] : {std::pair("events", "event-leak"), std::pair("maps", "map-leak"),
                                   std::pair("samplers", "object-leak")}) {
    interruptedAt(40, {kept}, SIGTERM);
    EXPECT_THAT(faultsIn(report()), testing::Contains(rule)) << kept;
  }
}

TEST_F(Service, DurationInterruptsItToo) {
  ASSERT_EQ(run({kService, "nothing", "0", "1"}, pocl()).status, 0);  // Compiles the kernel.
  EXPECT_EQ(run(check({"buffers"}, {"--duration", "5s"}), pocl()).status, 1);
  EXPECT_THAT(faultsIn(report()), ElementsAre("buffer-leak"));
}

TEST_F(Service, ALeakIsFoundWhenItEndsWithoutExitHandlers) {
  EXPECT_EQ(run(check({"buffers", "15", "15", "_exit"}), pocl()).status, 1);
  EXPECT_THAT(faultsIn(report()), ElementsAre("buffer-leak"));
}

TEST_F(Service, PoolsAndBatchesAreNoLeak) {
  EXPECT_EQ(interruptedAt(60, {"buffers", "30"}).status, 0);
  EXPECT_EQ(interruptedAt(70, {"batches"}).status, 0);
  EXPECT_EQ(run(check({"buffers", "40", "40"}), pocl()).status, 0);
  interruptedAt(60, {"buffers", "30"}, SIGHUP);  // It dies with all still held.
  EXPECT_THAT(faultsIn(report()), IsEmpty());
}

TEST_F(Service, CheckTellsOfGrowthAtOnceAndTakesItBack) {
  Child child(check({"buffers", "200"}), pocl());
  EXPECT_TRUE(
      child.waitForOutput("service.cpp:" + std::to_string(lineWith(kSource, "keeps buffers")) +
                          ": warning: The number of buffers keeps growing"));
  EXPECT_TRUE(child.waitForOutput("that warning is withdrawn"));
  kill(-child.pid(), SIGINT);
  EXPECT_EQ(child.wait().status, 0);
}

TEST_F(Service, LiveLinesStayOutOfAReportForPrograms) {
  const Outcome outcome =
      bufscope({"check", "--format", "json", "--duration", "5s", "--", kService, "buffers"});
  EXPECT_TRUE(Json::accept(outcome.err)) << outcome.err;
}

TEST_F(Service, AFirstCaptureGetsItsVerdictsWhileItRuns) {
  Environment fresh = pocl();
  fresh["XDG_CACHE_HOME"] = path("cache");
  const Child child(check({}), fresh);
  ASSERT_TRUE(child.waitForOutput("frame 30"));
  EXPECT_TRUE(comesTrue([this] {
    return run({"sqlite3", "-readonly", session(), "SELECT DISTINCT evidence FROM buffers"})
               .out.find("measured") != std::string::npos;
  }));
}

TEST_F(Service, DetachLeavesItRunning) {
  ASSERT_EQ(run({kService, "nothing", "0", "1"}, pocl()).status, 0);
  const char* script = R"sh("$@" >out; echo status $?; n=$(wc -l <out)
until [ $(wc -l <out) -gt $((n + 2)) ]; do sleep 0.1; done
kill $(awk '{print $4; exit}' out))sh";
  const Outcome outcome = run({"sh", "-c", script, "sh", kBufscope, "check", "-o", session(),
                               "--duration", "4s", "--detach", "--", kService, "buffers"},
                              pocl(), path(""));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "status 0\n");
  EXPECT_THAT(outcome.err, HasSubstr("service was left running"));
  const Json json = report();
  EXPECT_THAT(faultsIn(json), ElementsAre("buffer-leak"));
  EXPECT_EQ(json["capture"]["detached"], true);
  EXPECT_EQ(json["capture"]["complete"], true);
}

TEST_F(Service, TheRecorderStaysItsParentForAServiceManager) {
  writeFile(path("raw"), "an earlier capture");
  Child child(
      {kTarget, "record", "-o", path("raw"), "--duration", "3s", "--detach", "--", kService},
      pocl());
  ASSERT_TRUE(comesTrue([this] { return readFile(path("raw")).size() > 100; }));
  EXPECT_EQ(report(path("raw"))["capture"]["detached"], true);
  kill(child.pid(), SIGTERM);
  const Outcome outcome = child.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_NE(kill(pidIn(outcome.out), 0), 0);
}

TEST_F(Service, ItsManagersSocketsAndWatchdogReachIt) {
  const Outcome outcome =
      bufscope({"check", "--", "sh", "-c", "echo $((LISTEN_PID - $$)) $((WATCHDOG_PID - $$))"},
               {{"LISTEN_PID", "1"}, {"WATCHDOG_PID", "1"}});
  EXPECT_EQ(outcome.out, "0 0\n");
}

}  // namespace
}  // namespace bufscope::test
