#include <algorithm>
#include <csignal>

#include "model/session/open.h"
#include "tests/capture/capture_test.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;

const std::string kObserver = testProgram("observer");

class Invisible : public CaptureTest {
 protected:
  /// The highest level on a track of the first buffer.
  std::int64_t peakOf(TrackKind kind) const {
    const auto opened = openSession(raw());
    const TrackId track{kind, static_cast<std::uint32_t>(opened->buffers().at(0).id)};
    std::int64_t peak = 0;
    for (const Span& span : opened->spans(track, 0, opened->summary().duration, 0))
      peak = std::max(peak, span.value);
    return peak;
  }
};

class OnEachDriver : public Invisible, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { NEEDS(isAvailable(driver_), GetParam()); }

  Environment driver_ = GetParam() == "PoCL"      ? pocl()
                        : GetParam() == "Rusticl" ? rusticl()
                                                  : oclgrind();
};

INSTANTIATE_TEST_SUITE_P(Invisible, OnEachDriver, testing::Values("PoCL", "Rusticl", "Oclgrind"),
                         [](const auto& each) { return each.param; });

TEST_P(OnEachDriver, ReferenceCounts) {
  EXPECT_EQ(capture({kObserver, "counts"}, driver_).status, 5);
}

TEST_P(OnEachDriver, QueuePropertiesAndProfiling) {
  EXPECT_EQ(capture({kObserver, "queues"}, driver_).status, 5);
}

TEST_P(OnEachDriver, BuildOptionsAndArgumentInfo) {
  EXPECT_EQ(capture({kObserver, "builds"}, driver_).status, 5);
}

TEST_P(OnEachDriver, BadArguments) {
  EXPECT_EQ(capture({kObserver, "bad-arguments"}, driver_).status, 5);
}

TEST_P(OnEachDriver, ErrnoSignalsDescriptorsAndInput) {
  // Through bufscope itself, which has more to leak than bufscope-target has.
  const Words shell{"sh", "-c", "trap '' HUP; echo typed | \"$@\" 7</dev/null", "sh"};
  const Words program{kObserver, "process"};
  const Outcome plain = run(shell + program, driver_);
  const Outcome recorded =
      run(shell + Words{kBufscope, "record", "-o", session(), "--"} + program, driver_);
  EXPECT_THAT(plain.out, HasSubstr("typed"));
  EXPECT_EQ(recorded.out, plain.out);
  EXPECT_EQ(recorded.err, plain.err);
  EXPECT_EQ(recorded.status, 5);
}

TEST_P(OnEachDriver, DeviceTimesAreSaneOrSaidToBeMissing) {
  capture({kObserver, "reads"}, driver_);
  const auto opened = openSession(raw());
  const DeviceInfo device = opened->devices().at(0);
  const Summary summary = opened->summary();
  if (device.driverVersion.starts_with("22.")) {
    EXPECT_EQ(device.estimatedCommands, 5);
    EXPECT_THAT(summary.remarks, testing::Contains(HasSubstr("no usable device times")));
  } else if (GetParam() != "Rusticl") {
    EXPECT_EQ(device.timedCommands, 5);
  }
  // Each read blocks, so its command lies within its call.
  const auto spansOf = [&](TrackKind kind, auto owner) {
    return opened->spans({kind, static_cast<std::uint32_t>(owner)}, 0, summary.duration, 0);
  };
  const auto commands = spansOf(TrackKind::QueueCommands, opened->queues().at(0).id);
  const auto made = spansOf(TrackKind::ThreadCalls, opened->threads().at(0).id);
  EXPECT_EQ(commands.size(), 5);
  for (const Span& command : commands) {
    const auto call = std::ranges::find(made, command.call, &Span::call);
    ASSERT_NE(call, made.end());
    EXPECT_GE(command.start, call->start);
    EXPECT_LE(command.end, call->end);
  }
}

TEST_F(Invisible, LeakedEventsShowInTheDriversCountAndTheAgentsDoNot) {
  NEEDS(isAvailable(rusticl()), "Rusticl");
  if (!capture({kObserver, "leaky-reads"}, rusticl()).out.ends_with(": 6 0 0 0\n"))
    GTEST_SKIP() << "in this version of Rusticl, events do not hold their buffers";
  // The last level is what the program's own release leaves: one for each event.
  EXPECT_EQ(peakOf(TrackKind::DriverReferences), 5);
  EXPECT_EQ(peakOf(TrackKind::BufferReferences), 1);
  capture({kObserver, "reads"}, rusticl());
  EXPECT_EQ(peakOf(TrackKind::DriverReferences), 1);
}

TEST_F(Invisible, ProfilingStaysOffWhereItCouldBreakProtectedMemory) {
  const auto timed = [this](const Environment& environment, const char* when) {
    capture({testProgram("linked_to_vendor")}, environment, {"--device-times", when});
    return report(raw())["devices"][0]["timed_commands"];
  };
  const Environment protectedMemory{{"STAND_IN_PROTECTED", "1"}};
  EXPECT_EQ(timed({}, "auto"), 2);
  EXPECT_EQ(timed({}, "never"), 0);
  EXPECT_EQ(timed(protectedMemory, "auto"), 0);
  EXPECT_EQ(timed(protectedMemory, "always"), 2);
}

TEST_F(Invisible, ASignalArrivesOnceAndLeavesAGoodSession) {
  struct Case {
    int signal;
    bool toGroup;
  };
  for (const Words& recorder : {Words{kBufscope}, Words{kTarget}}) {
    for (const Case sent : {Case{SIGINT, true}, Case{SIGTERM, true}, Case{SIGTERM, false}}) {
      SCOPED_TRACE(recorder[0] + (sent.toGroup ? ", to the group" : ", to it alone"));
      Child child(recorder + Words{"record", "-o", session(), "--", testProgram("stress_on_vendor"),
                                   "signals"});
      ASSERT_TRUE(child.waitForOutput("ready"));
      kill(sent.toGroup ? -child.pid() : child.pid(), sent.signal);
      const Outcome outcome = child.wait();
      EXPECT_EQ(outcome.out, "ready\n1 signal\n");
      EXPECT_EQ(outcome.status, 0);
      EXPECT_EQ(cleanReport(session())["capture"]["calls"], 6);
    }
  }
}

TEST_F(Invisible, CtrlCReachesAProgramThatMadeAGroupOfItsOwn) {
  Child child({kBufscope, "record", "-o", session(), "--", "timeout", "30",
               testProgram("stress_on_vendor"), "hang"});
  ASSERT_TRUE(child.waitForOutput("ready"));
  kill(-child.pid(), SIGINT);
  EXPECT_EQ(child.wait().status, 128 + SIGINT);
}

class RealProgram : public CaptureTest {
 protected:
  void expectCaptured(const char* function) const {
    EXPECT_GT(calls()[function], 0);
    EXPECT_EQ(report(raw())["capture"]["lost_records"], 0);
  }

  static bool hasModule(const std::string& name) {
    return run({kPython, "-c", "import " + name}).status == 0;
  }

  static constexpr const char* kPython = "/usr/bin/python3";
};

TEST_F(RealProgram, Clpeak) {
  NEEDS(run({"clpeak", "--help"}).status != 127, "clpeak");
  const char* withoutFigures = "clpeak --kernel-latency | tr -d 0-9";
  EXPECT_THAT(capture({"sh", "-c", withoutFigures}).out, HasSubstr("Kernel launch latency"));
  expectCaptured("clGetEventProfilingInfo");
}

TEST_F(RealProgram, Piglit) {
  std::filesystem::path folder;
  for (const auto& entry : std::filesystem::directory_iterator("/usr/lib"))
    if (std::error_code error; std::filesystem::exists(entry.path() / "piglit/bin", error))
      folder = entry.path() / "piglit/bin";
  NEEDS(!folder.empty(), "piglit");
  for (const char* name : {"cl-api-create-command-queue", "cl-api-get-command-queue-info",
                           "cl-api-get-event-info", "cl-api-retain_release-event",
                           "cl-api-enqueue-copy-buffer", "cl-custom-run-simple-kernel"}) {
    SCOPED_TRACE(name);
    EXPECT_THAT(capture({folder / name}).out, HasSubstr("Running on"));
    expectCaptured("clCreateContext");
  }
}

TEST_F(RealProgram, PyOpenCl) {
  NEEDS(hasModule("pyopencl"), "PyOpenCL");
  EXPECT_EQ(capture({kPython, BUFSCOPE_SOURCE_DIR "/tests/capture/programs/arrays.py"}).out,
            "999000\n");
  expectCaptured("clEnqueueNDRangeKernel");
}

TEST_F(RealProgram, OpenCv) {
  NEEDS(hasModule("cv2"), "OpenCV");
  const Environment onCpu = pocl() + Environment{{"OPENCV_OPENCL_DEVICE", ":CPU:"}};
  EXPECT_THAT(capture({kPython, BUFSCOPE_SOURCE_DIR "/tests/capture/programs/umat.py"}, onCpu).out,
              testing::StartsWith("True"));
  expectCaptured("clEnqueueNDRangeKernel");
}

}  // namespace
}  // namespace bufscope::test
