#include <algorithm>
#include <random>

#include "model/database/sqlite.h"
#include "tests/support/product.h"

namespace bufscope::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kExampleSource = BUFSCOPE_SOURCE_DIR "/resources/examples/sensor_pipeline.cpp";
const Words kShortRun{kExample, "--frames", "12"};

class CommandLine : public ProductTest {
 protected:
  static void expectRefusal(const Outcome& outcome, const std::string& cause) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }

  Words filesLeft() const {
    Words names;
    for (const auto& entry : fs::directory_iterator(path("")))
      names.push_back(entry.path().filename());
    return names;
  }

  void alter(const char* sql) const { Database(session(), Database::Mode::Write).execute(sql); }
};

TEST_F(CommandLine, TheExampleGetsItsTwoFindingsAtTheirLines) {
  ASSERT_EQ(record(kShortRun).status, 0);
  const Json json = report();
  ASSERT_THAT(faultsIn(json), ElementsAre("kernel-on-mapped-buffer", "event-leak"));
  EXPECT_EQ(json["findings"][0]["location"]["line"], lineWith(kExampleSource, "(queue_, denoise_"));
  EXPECT_EQ(json["findings"][1]["location"]["line"],
            lineWith(kExampleSource, "(queue_, findObstacles_"));
  EXPECT_EQ(json["capture"]["complete"], true);
  EXPECT_EQ(json["buffers"][0]["name"], "depthFrame_");
  EXPECT_EQ(json["buffers"][0]["maps"], 12);
  EXPECT_EQ(json["devices"][0]["timed_commands"], 12 * 6);
  EXPECT_THAT(filesLeft(), ElementsAre("test.bufscope"));
}

TEST_F(CommandLine, CheckReportsToStderrAndLeavesTheProgramItsOutput) {
  const Outcome buggy = bufscope(Words{"check", "--"} + kShortRun);
  EXPECT_EQ(buggy.status, 1);
  EXPECT_EQ(buggy.out, run(kShortRun, pocl()).out);
  EXPECT_THAT(buggy.err, testing::ContainsRegex("1 error, 1 warning, [0-9]+ notes?\\.\n$"));

  const Outcome fixed =
      bufscope(Words{"check", "--fail-on", "warning", "--"} + kShortRun + Words{"--fixed"});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
  EXPECT_THAT(filesLeft(), IsEmpty());
}

TEST_F(CommandLine, ASessionNeedsNoBinaryEvenWhenItIsAnalysedAfresh) {
  fs::copy_file(kExample, path("copy"));
  record({path("copy"), "--frames", "12"});
  const std::string before = bufscope({"report", session()}).out;
  fs::remove(path("copy"));
  EXPECT_THAT(before, HasSubstr("clEnqueueNDRangeKernel(queue_, denoise_"));
  EXPECT_EQ(bufscope({"report", session()}).out, before);

  alter("UPDATE session SET analysis_version = 0; DROP TABLE findings; DROP TABLE span_chunks");
  const std::string bytes = readFile(session());
  EXPECT_EQ(bufscope({"report", session()}).out, before);
  EXPECT_EQ(readFile(session()), bytes);
}

TEST_F(CommandLine, ARawCaptureOpensLikeASessionAndAsFarAsItGoes) {
  ASSERT_EQ(run(Words{kTarget, "record", "-o", path("raw"), "--"} + kShortRun, pocl()).status, 0);
  const Json whole = report(path("raw"));
  EXPECT_THAT(faultsIn(whole), ElementsAre("kernel-on-mapped-buffer", "event-leak"));

  fs::resize_file(path("raw"), fs::file_size(path("raw")) - 5);
  const Json cut = report(path("raw"));
  EXPECT_EQ(cut["capture"]["complete"], false);
  EXPECT_THAT(cut["capture"]["remarks"].dump(), HasSubstr("cut short"));
}

TEST_F(CommandLine, AFailedRecordingKeepsTheFileThatWasThere) {
  writeFile(session(), "precious");
  expectRefusal(record({"./missing"}), "cannot run ./missing: No such file or directory");
  expectRefusal(record({"true"}), "no OpenCL call was captured from true");
  expectRefusal(run({kTarget, "record", "-o", session(), "--", "true"}), "no OpenCL call");
  EXPECT_EQ(readFile(session()), "precious");
  EXPECT_THAT(filesLeft(), ElementsAre("test.bufscope"));

  EXPECT_EQ(record(kShortRun).status, 0);
  EXPECT_EQ(report()["program"]["exit_code"], 0);
  EXPECT_THAT(filesLeft(), ElementsAre("test.bufscope"));
}

TEST_F(CommandLine, AnUnwritableOutputIsRefusedBeforeTheProgramRuns) {
  for (const std::string& output :
       {path("missing/out.bufscope"), path(""), std::string("/dev/null")}) {
    const Outcome outcome = bufscope({"record", "-o", output, "--", "echo", "ran"});
    expectRefusal(outcome, "cannot write " + output);
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(CommandLine, AFileThatIsNoSessionIsRefused) {
  expectRefusal(bufscope({"report", session()}), "No such file or directory");
  expectRefusal(bufscope({"report", path("")}), "is not a regular file");
  expectRefusal(bufscope({"report", kExampleSource}), "is not a bufscope session or capture");
  writeFile(session(), "");
  expectRefusal(bufscope({"report", session()}), "is not a bufscope session or capture");
  alter("CREATE TABLE other(x)");
  expectRefusal(bufscope({"report", session()}), "is not a bufscope session or capture");
}

TEST_F(CommandLine, ALaterFormatIsNamed) {
  writeFile(session(), readFile(BUFSCOPE_SOURCE_DIR "/tests/samples/session-1.bufscope"));
  alter("PRAGMA user_version = 99");
  expectRefusal(bufscope({"report", session()}), "session format 99 and needs a newer bufscope");
  std::string raw = readFile(BUFSCOPE_SOURCE_DIR "/tests/samples/stream-1.raw");
  raw[8] = 77;
  writeFile(path("raw"), raw);
  expectRefusal(bufscope({"report", path("raw")}), "capture format 77 and needs a newer bufscope");
}

TEST_F(CommandLine, FilesOfEveryReleasedFormatOpenWhole) {
  for (const std::string name : {"session-1.bufscope", "stream-1.raw"}) {
    const Json json = report(BUFSCOPE_SOURCE_DIR "/tests/samples/" + name);
    EXPECT_EQ(json["capture"]["calls"], 112) << name;
    EXPECT_EQ(json["capture"]["complete"], true) << name;
    EXPECT_EQ(json["buffers"].size(), 4) << name;
    EXPECT_THAT(faultsIn(json), ElementsAre("kernel-on-mapped-buffer", "event-leak")) << name;
  }
  EXPECT_THAT(bufscope({"report", BUFSCOPE_SOURCE_DIR "/tests/samples/session-1.bufscope"}).out,
              HasSubstr("clEnqueueNDRangeKernel(queue_, denoise_"));
}

TEST_F(CommandLine, OverTcpOnlyTheChecksMayBeChosen) {
  for (const Words& option : {Words{"--inject", "auto"}, Words{"--device-times", "never"},
                              Words{"--no-probe"}, Words{"--duration", "5s"}})
    expectRefusal(bufscope(Words{"record", "--connect", "127.0.0.1:0", "--check", "calls",
                                 "--emulate", "noncoherent", "--budget", "5"} +
                           option),
                  "with --connect, give " + option[0] + " to");
}

// It has no stream, so a change to a derived table needs a migration to pass this.
TEST_F(CommandLine, ATrimmedSessionOfEveryReleasedFormatOpensWhole) {
  for (const std::string name : {"trimmed-1.bufscope", "trimmed-2.bufscope"}) {
    const std::string sample = BUFSCOPE_SOURCE_DIR "/tests/samples/" + name;
    SCOPED_TRACE(name);
    const Json json = report(sample);
    EXPECT_EQ(json["capture"]["calls"], 9037);
    EXPECT_THAT(faultsIn(json), ElementsAre("kernel-on-mapped-buffer"));
    EXPECT_EQ(json["findings"][0]["count"], 3004);
    ASSERT_EQ(bufscope({"export", sample, "--format", "csv", "-o", "kept.csv"}).status, 0);
    EXPECT_THAT(readFile(path("kept.csv")), HasSubstr("clEnqueueNDRangeKernel"));

    writeFile(session(), readFile(sample));
    // Only the first has no checksums, which would tell of this.
    if (name == "trimmed-1.bufscope") alter("UPDATE session SET analysis_version = 0");
    EXPECT_EQ(report()["findings"], json["findings"]);
    alter("DROP TABLE commands");
    expectRefusal(bufscope({"report", session()}), "--max-size has left no capture");
  }
}

TEST_F(CommandLine, DefaultNamesInATrimmedFirstReleaseStayOutOfSuppressions) {
  const auto generated = [this] {
    bufscope({"report", session(), "--generate-suppressions", "made.supp"});
    return readFile(path("made.supp"));
  };
  writeFile(session(), readFile(BUFSCOPE_SOURCE_DIR "/tests/samples/trimmed-1.bufscope"));
  EXPECT_THAT(generated(), HasSubstr("buffer=memory"));
  alter("UPDATE buffers SET name = 'buffer at app.c:7'");
  EXPECT_THAT(generated(), testing::AllOf(HasSubstr("rule="), testing::Not(HasSubstr("buffer="))));
}

TEST_F(CommandLine, DamagedFilesGiveAReportOrAMessage) {
  std::mt19937 random(4);
  for (const std::string name : {"session-1.bufscope", "stream-1.raw"}) {
    const std::string good = readFile(BUFSCOPE_SOURCE_DIR "/tests/samples/" + name);
    for (int round = 0; round < 40; ++round) {
      std::string bad = good.substr(0, round % 4 == 0 ? 1 + random() % good.size() : good.size());
      for (std::size_t i = 0; i <= bad.size() / 1000; ++i)
        bad[random() % bad.size()] = static_cast<char>(random());
      writeFile(session(), bad);
      const Outcome outcome = bufscope({"report", session()});
      EXPECT_LE(outcome.status, 2) << name << " round " << round;
      EXPECT_NE(outcome.status == 2 ? outcome.err : outcome.out, "");
    }
  }
}

TEST_F(CommandLine, MistakesInTheCommandAreNamed) {
  expectRefusal(bufscope({"record"}), "name the program after \"--\"");
  expectRefusal(bufscope({"check", "./app"}), "put \"--\" before the program");
  expectRefusal(bufscope({"report", "x", "--fail-on", "sometimes"}), "sometimes");
  expectRefusal(bufscope({"explain", "leak"}), "buffer-leak, event-leak");
}

TEST_F(CommandLine, ExplainAndTheManualHaveOneSource) {
  EXPECT_THAT(bufscope({"explain", "Event-Leak"}).out, HasSubstr("Rusticl"));
  EXPECT_EQ(bufscope({"explain", "--markdown"}).out, readFile(BUFSCOPE_SOURCE_DIR "/docs/rules.md"))
      << "run: build/bin/bufscope explain --markdown > docs/rules.md";
}

}  // namespace
}  // namespace bufscope::test
