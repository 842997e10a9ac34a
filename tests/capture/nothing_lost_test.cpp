#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "model/session/open.h"
#include "model/session/recording.h"
#include "tests/capture/capture_test.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;
using namespace std::chrono_literals;

const std::string kStress = testProgram("stress_on_vendor");
constexpr int kSetUpCalls = 4;

class NothingLost : public CaptureTest {
 protected:
  Words recording(const std::string& recorder, const Words& program) const {
    return Words{recorder, "record", "-o", session(), "--"} + program;
  }

  /// Does `harm` to a recorder once the first calls are on the disk, and expects the program to
  /// finish and those calls to stay. `harm` gets the ids of the recorder and of bufscope-target.
  Outcome survive(const std::string& recorder,
                  const std::function<void(pid_t, pid_t)>& harm) const {
    constexpr int kFirstCalls = kSetUpCalls + 800;
    // The shell stays, so that the group lives until the program has finished.
    const char* script = "(\"$@\" & echo $! >recorder; wait $!; echo status $?) | tee output";
    Child child(Words{"sh", "-c", script, "sh"} + recording(recorder, {kStress, "outlive", "go"}),
                {}, path(""));
    EXPECT_TRUE(child.waitForOutput("ready"));
    for (int i = 0; i < 600 && storedCalls() < kFirstCalls; ++i) std::this_thread::sleep_for(50ms);
    harm(std::stoi(readFile(path("recorder"))), std::stoi(readFile(path("output"))));
    writeFile(path("go"), "");
    Outcome outcome = child.wait();
    EXPECT_THAT(outcome.out, HasSubstr("finished"));
    const Json capture = report()["capture"];
    EXPECT_GE(capture["calls"], kFirstCalls);
    EXPECT_EQ(capture["complete"], false);
    EXPECT_THAT(capture["remarks"].dump(), HasSubstr("cut short"));
    return outcome;
  }

  std::uint64_t storedCalls() const try {
    return openSession(session())->summary().calls;
  } catch (const std::runtime_error&) {
    return 0;
  }

  static void fillDisk(pid_t recorder, pid_t /*target*/) {
    const rlimit limit{100'000, 100'000};
    ASSERT_EQ(prlimit(recorder, RLIMIT_FSIZE, &limit, nullptr), 0);
  }
};

TEST_F(NothingLost, ADeathKeepsEveryCallAndMarksTheOneInProgress) {
  const std::map<std::string, int> statuses{
      {"kill", 128 + SIGKILL}, {"segv", 128 + SIGSEGV}, {"abort", 128 + SIGABRT}, {"_exit", 7}};
  for (const auto& [how, status] : statuses) {
    SCOPED_TRACE(how);
    EXPECT_EQ(record({kStress, "die", how}).status, status);
    const Json capture = report()["capture"];
    EXPECT_EQ(capture["calls"], kSetUpCalls + 8000 + 3);
    EXPECT_EQ(capture["lost_records"], 0);
    EXPECT_EQ(capture["calls_in_progress"].at(0)["call"], "clReleaseMemObject");
  }
}

TEST_F(NothingLost, ACrashOnAWildHandleIsMarkedThoughTheAgentMeetsItFirst) {
  EXPECT_EQ(capture({testProgram("stress_on_loader"), "wild-event"}).status, 128 + SIGSEGV);
  EXPECT_EQ(report(raw())["capture"]["calls_in_progress"].at(0)["call"], "clGetEventProfilingInfo");
}

TEST_F(NothingLost, CallsInASignalHandlerAndAfterAJumpOutOfTheDriver) {
  EXPECT_EQ(capture({kStress, "recover"}).status, 0);
  EXPECT_EQ(cleanReport(raw())["capture"]["calls"], kSetUpCalls + 3 + 2 * 8 + 2);
}

TEST_F(NothingLost, CleaningUpInASignalHandlerIsNeverBlamed) {
  for (int round = 0; round < 15; ++round) {
    ASSERT_EQ(record({kStress, "alarm"}).status, SIGALRM);
    ASSERT_EQ(faultsIn(report()), Words());
  }
}

TEST_F(NothingLost, AnInterruptedHangShowsEachThreadsCall) {
  Child child(recording(kBufscope, {kStress, "hang"}));
  ASSERT_TRUE(child.waitForOutput("ready"));
  kill(-child.pid(), SIGINT);
  EXPECT_EQ(child.wait().status, 128 + SIGINT);
  const Json capture = report()["capture"];
  std::set<std::string> threads;
  for (const Json& call : capture["calls_in_progress"])
    if (call["call"] == "clReleaseMemObject") threads.insert(call["thread"].dump());
  EXPECT_EQ(threads.size(), 3);
}

TEST_F(NothingLost, StopEndsAHangThatIgnoresInterrupts) {
  setenv("BUFSCOPE_TARGET", kTarget.c_str(), 1);
  Recording recording({{"sh", "-c", "trap '' INT; exec $0 hang >$1", kStress, path("output")}}, {});
  const std::jthread stopper([&] {
    for (int i = 0; i < 6000 && readFile(path("output")).empty(); ++i)
      std::this_thread::sleep_for(10ms);
    recording.stop();
  });
  EXPECT_EQ(recording.run().signal, SIGKILL);
  EXPECT_EQ(std::ranges::count(Session(recording.file()).unfinishedCalls(), "clReleaseMemObject",
                               &UnfinishedCall::function),
            3);
}

TEST_F(NothingLost, AHundredKillsLoseNoCallThatHadReturned) {
  struct Shared {
    std::atomic<long> returned;
    std::atomic<long> pid;
  };
  writeFile(path("count"), std::string(sizeof(Shared), '\0'));
  const posix::Descriptor file(open(path("count").c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  ASSERT_NE(mapped, MAP_FAILED);
  Shared& shared = *static_cast<Shared*>(mapped);

  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    shared.returned = shared.pid = 0;
    // A ring holds about 35,000 of these calls, so the kills fall before and after it wraps.
    const long moment = 1 + static_cast<long>(random() % 60'000);
    Child child({kTarget, "record", "-o", raw(), "--", kStress, "endless", path("count")});
    for (int i = 0; i < 300'000 && shared.returned < moment; ++i)
      std::this_thread::sleep_for(100us);
    ASSERT_GT(shared.pid, 0);
    kill(static_cast<pid_t>(shared.pid), SIGKILL);
    ASSERT_EQ(child.wait().status, 128 + SIGKILL);

    long begun = -kSetUpCalls;
    long ended = -kSetUpCalls;
    readRaw(raw(), [&](const wire::Record& record) {
      begun += record.kind == wire::Kind::CallBegin;
      ended += record.kind == wire::Kind::CallEnd;
    });
    // Each of the three threads may have been in one more call.
    ASSERT_GE(ended, shared.returned) << "round " << round;
    ASSERT_GE(begun, ended) << "round " << round;
    ASSERT_LE(begun, shared.returned + 3) << "round " << round;
  }
  munmap(mapped, sizeof(Shared));
}

TEST_F(NothingLost, TheProgramOutlivesBufscope) {
  survive(kBufscope, [](pid_t recorder, pid_t) { kill(recorder, SIGKILL); });
}

TEST_F(NothingLost, TheProgramOutlivesBufscopeTarget) {
  const Outcome outcome = survive(kBufscope, [](pid_t, pid_t target) { kill(target, SIGKILL); });
  EXPECT_THAT(outcome.err, HasSubstr("the capture ended before the program did"));
}

TEST_F(NothingLost, TheProgramOutlivesAFullDisk) {
  for (const std::string& recorder : {kBufscope, kTarget}) {
    SCOPED_TRACE(recorder);
    const Outcome outcome = survive(recorder, fillDisk);
    EXPECT_THAT(outcome.out, HasSubstr("status 2"));
    EXPECT_THAT(outcome.err, HasSubstr("what was recorded until then is in"));
    for (const char* name : {"go", "test.bufscope"}) std::filesystem::remove(path(name));
  }
}

TEST_F(NothingLost, EightThreadsAndAMillionCalls) {
  constexpr int kRounds = 125'000;
  ASSERT_EQ(capture({testProgram("stress_on_loader"), "threads"}).status, 0);
  Counts counts = calls();
  for (const char* name : {"clCreateBuffer", "clRetainMemObject", "clCreateUserEvent",
                           "clSetUserEventStatus", "clReleaseEvent", "clFlush"})
    EXPECT_EQ(counts[name], kRounds) << name;
  EXPECT_EQ(counts["clReleaseMemObject"], 2 * kRounds);

  const auto opened = openSession(raw());
  EXPECT_EQ(opened->summary().calls, 8 * kRounds + kSetUpCalls + 2);
  EXPECT_EQ(opened->summary().lostRecords, 0);
  EXPECT_EQ(opened->buffers().size(), kRounds);
  for (const Finding& finding : opened->findings())
    EXPECT_EQ(finding.severity, Severity::Note) << finding.message;
}

}  // namespace
}  // namespace bufscope::test
