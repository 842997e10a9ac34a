#include "tests/python/tracebacks.h"
#include "tests/remote/board_test.h"
#include "tests/support/emulated_board.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

struct Architecture : EmulatedBoard {
  std::string platform;
  Words pageSizes;
};

class Arm : public BoardTest, public testing::WithParamInterface<Architecture> {
 protected:
  void SetUp() override { NEEDS(GetParam().isPrepared(), GetParam().needs()); }

  static std::string bundle() { return GetParam().bundle(); }
  static std::string root() { return GetParam().root(); }
  static std::string program(const std::string& name) { return GetParam().program(name); }
  static Words target() { return GetParam().target(); }
  static Environment board() { return GetParam().environment(); }

  /// The functions on the stack at which the errand makes its buffer, from a raw capture.
  Words stackOf(const std::string& errand, const Environment& environment,
                const std::string& level = "contents") const {
    const Outcome outcome = run(target() + Words{"record", "--no-probe", "--check", level, "-o",
                                                 path("raw"), "--", program(errand), "make"},
                                environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const Json finding = report(path("raw")).at("findings").at(0);
    EXPECT_EQ(finding["location"]["line"], lineWith(kErrandSource, "clCreateBuffer"));
    Words functions;
    for (const Json& frame : finding["stack"])
      if (frame["file"] == kErrandSource) functions.push_back(frame["function"]);
    return functions;
  }
};

/// Each error and warning, with the lines of the example on its stack.
Json faultsWithLines(const Json& report) {
  Json faults = Json::array();
  for (const Json& finding : report["findings"]) {
    if (finding["severity"] == "note") continue;
    Json lines = Json::array();
    for (const Json& frame : finding["stack"])
      if (frame["file"].dump().find("/resources/examples/") != std::string::npos)
        lines.push_back({frame["function"], frame["line"]});
    faults.push_back({finding["rule"], finding["location"]["line"], lines});
  }
  return faults;
}

TEST_P(Arm, TheLidarExampleGivesTheFindingsAndLinesOfALocalRun) {
  const Words frames{"--frames", "3"};
  record(Words{testProgram("lidar_without_uring")} + frames, pocl(), {"--no-probe"});
  const Json local = report();
  ASSERT_THAT(faultsIn(local),
              testing::UnorderedElementsAre("host-write-outside-map", "invalidate-discards-data"));

  serveWith(target(), Words{"--no-probe", "--", program("lidar_pipeline")} + frames, board());
  const Outcome outcome = connect();
  ASSERT_EQ(outcome.status, 0) << outcome.err << readFile(boardLog());
  EXPECT_EQ(outcome.out, "3 of 3 frames right\n");
  const Json remote = report();
  EXPECT_EQ(remote["devices"][0]["platform"], GetParam().platform);
  EXPECT_EQ(faultsWithLines(remote), faultsWithLines(local));
  EXPECT_EQ(remote["capture"]["calls"], local["capture"]["calls"]);
}

TEST_P(Arm, GuardsNameTheLidarsReadAndPassTheFixedOne) {
  const Words recording =
      target() + Words{"record",   "--no-probe", "--check", "access",
                       "-o",       path("raw"),  "--",      program("lidar_pipeline"),
                       "--frames", "3"};
  EXPECT_EQ(run(recording + Words{"--fixed"}, board()).out, "3 of 3 frames right\n");
  EXPECT_THAT(faultsIn(report(path("raw"))), IsEmpty());

  EXPECT_EQ(run(recording, board()).out, "0 of 3 frames right\n");
  const Json first = report(path("raw"))["findings"][0];
  EXPECT_EQ(first["rule"], "host-write-outside-map");
  EXPECT_EQ(first["location"]["line"],
            lineWith(BUFSCOPE_SOURCE_DIR "/resources/examples/lidar.cpp", "= read(stream_"));
  EXPECT_THAT(first["stack"].dump(), HasSubstr("processFrame"));
}

TEST_P(Arm, StacksUnwindWithPagesOfEachSize) {
  for (const std::string& bytes : GetParam().pageSizes) {
    Environment environment = board();
    environment["QEMU_PAGESIZE"] = bytes;
    // qemu 7 refuses system calls on the rest of the dynamic linker's last large page, which is
    // where that allocates first. Copying this setting makes it take other pages.
    environment["GLIBC_TUNABLES"] = std::string(65536, 'x');
    EXPECT_THAT(stackOf("errand", environment, "access"),
                testing::ElementsAre("allocate", "makeBuffer", "main"))
        << bytes;
  }
}

TEST_P(Arm, AProgramWithoutUnwindTablesStillHasItsLine) {
  EXPECT_THAT(stackOf("errand_without_tables", board()), testing::ElementsAre("allocate"));
}

TEST_P(Arm, PythonStacksAreThoseOfItsOwnTracebacks) {
  Environment environment = board();
  environment.insert({{"PYTHONHOME", root() + "/usr"},
                      {"PYTHONPATH", kScripts + "site-packages"},
                      {"PYTHONDONTWRITEBYTECODE", "1"},
                      {"PYTHONUTF8", "1"},
                      {"MINICL_LIBRARY", program("libstand_in_vendor.so")}});
  const Outcome outcome =
      run(target() + Words{"record", "--no-probe", "-o", path("raw"), "--",
                           root() + "/usr/bin/python3", kScripts + "tracebacks.py"},
          environment);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(tracebacksIn(path("raw")), outcome.out);
  // Only if the board's digest of the file is the desktop's.
  const Frame call{.file = kScripts + "tracebacks.py",
                   .line = lineWith(kScripts + "tracebacks.py", "yield witness()")};
  EXPECT_THAT(openSession(path("raw"))->excerpt(call, 0).lines, testing::SizeIs(1));
}

TEST_P(Arm, TheBundleNeedsOnlyTheGlibcThatItStates) {
  const std::string readme = readFile(bundle() + "/README");
  const int stated = std::stoi(readme.substr(readme.find("glibc 2.") + 8));
  int newest = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(bundle())) {
    std::istringstream lines(run({BUFSCOPE_READELF, "-WldV", entry.path()}, {{"LC_ALL", "C"}}).out);
    for (std::string line; std::getline(lines, line);) {
      SCOPED_TRACE(entry.path());
      if (line.find("(NEEDED)") != std::string::npos) {
        EXPECT_THAT(
            line, testing::ContainsRegex("\\[(lib(c|m|dl|pthread)\\.|ld-linux|libbufscope-agent)"));
      } else if (line.starts_with("  LOAD")) {
        EXPECT_THAT(line, testing::EndsWith(" 0x10000"));
      } else if (const std::size_t at = line.find("Name: GLIBC_2."); at != std::string::npos) {
        newest = std::max(newest, std::stoi(line.substr(at + 14)));
      }
    }
  }
  EXPECT_EQ(stated, newest);
  // A C++ library for 32 bits that was built with a time_t of 64 needs the functions of 2.34.
  const bool hasLongTime =
      run({BUFSCOPE_READELF, "-W", "--dyn-syms", bundle() + "/bin/bufscope-target"})
          .out.find("__clock_gettime64") != std::string::npos;
  EXPECT_LE(newest, hasLongTime ? 34 : 28);
}

TEST_P(Arm, TheBundleRunsOnTheOldestGlibcThatItStates) {
  if (GetParam().name != "aarch64") GTEST_SKIP() << "conda-forge has it for aarch64 alone";
  const std::string old = BUFSCOPE_BUILD_DIR "/old-glibc/aarch64-conda-linux-gnu/sysroot";
  NEEDS(std::filesystem::exists(old + "/lib64/libc-2.28.so"), "glibc 2.28");
  Environment environment = board();
  environment["QEMU_LD_PREFIX"] = old;
  for (const char* level : {"contents", "access"})
    EXPECT_THAT(stackOf("errand", environment, level),
                testing::ElementsAre("allocate", "makeBuffer", "main"));
}

INSTANTIATE_TEST_SUITE_P(
    , Arm,
    testing::Values(Architecture{kAarch64, "rusticl", {"4096", "16384", "65536"}},
                    // Debian's own libc for armhf loads only with small pages.
                    Architecture{kArmhf, "Stand-in", {"4096"}}),
    [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace bufscope::test
