#include "tests/reports/small_program.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using ReportStatus = SmallProgramTest;
using ReportChecks = SmallProgramTest;
using ReportFile = SmallProgramTest;
using Sarif = SmallProgramTest;

TEST_F(ReportStatus, FollowsFailOn) {
  const std::string warned = capture("warned", leakOn("left"));
  EXPECT_EQ(bufscope({"report", warned}).status, 0);
  EXPECT_EQ(bufscope({"report", warned, "--fail-on", "warning"}).status, 1);
  EXPECT_EQ(bufscope({"report", warned, "--fail-on", "NOTE"}).status, 1);
  EXPECT_EQ(bufscope({"report", warned, "--fail-on", "sometimes"}).status, 2);
  EXPECT_EQ(bufscope({"report", "missing.bufscope"}).status, 2);

  record({kExample, "--frames", "20"});
  for (const char* format : {"text", "json", "sarif", "html"}) {
    EXPECT_EQ(bufscope({"report", session(), "--format", format}).status, 1);
    EXPECT_EQ(bufscope({"report", session(), "--format", format, "--fail-on", "never"}).status, 0);
  }
}

TEST_F(ReportStatus, OfCheckCoversFindingsAndTheProgram) {
  const std::string leaky = build("leaky", leakOn("left"));
  EXPECT_EQ(bufscope({"check", "--", leaky}).status, 0);
  const Outcome outcome = bufscope({"check", "--fail-on", "warning", "--", leaky});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("[event-leak]"));
  EXPECT_EQ(bufscope({"check", "--fail-on", "never", "--", build("failing", "exit(3);")}).status,
            1);
  EXPECT_EQ(bufscope({"check", "--", "true"}).status, 2);
}

TEST_F(ReportFile, NamesTheProgramBehindEnvAndTheKernelOfALeakedEvent) {
  bufscope({"record", "--", "env", "A=1", kExample, "--frames", "20"});
  const std::string text = bufscope({"report", "sensor_pipeline.bufscope"}).out;
  EXPECT_THAT(text, HasSubstr("\nsensor_pipeline exited with 0"));
  EXPECT_THAT(text,
              testing::ContainsRegex("Events of kernel '[a-z_A-Z]*bstacles' are never released"));
}

TEST_F(ReportFile, NamesAQueueAfterItsVariable) {
  const std::string file =
      capture("queues",
              "cl_command_queue upload = clCreateCommandQueue(context, device, 0, NULL);\n"
              "clEnqueueWriteBuffer(upload, left, CL_FALSE, 0, 64, host, 0, NULL, NULL);\n"
              "clEnqueueCopyBuffer(queue, left, right, 0, 0, 64, 0, NULL, NULL);\n"
              "clFinish(upload);\n");
  EXPECT_THAT(faults(report(file)["findings"]).at(0)["message"].get<std::string>(),
              testing::ContainsRegex(R"(on queue 2 \(upload\) .* on queue 1 reads)"));
  EXPECT_THAT(bufscope({"report", file, "--format", "html"}).out,
              HasSubstr(">queue 2 (upload)</text>"));
}

TEST_F(ReportChecks, GiveTheLevelTheCoverageAndTheEmulation) {
  const Words lidar{BUFSCOPE_BUILD_DIR "/bin/lidar_pipeline", "--frames", "2", "--fixed"};
  record(lidar, pocl(), {"--check", "calls"});
  std::string text = bufscope({"report", session()}).out;
  EXPECT_THAT(text, HasSubstr("\nChecked calls only. These checks cannot see what the host does"));
  EXPECT_THAT(text, Not(HasSubstr("emulated")));
  EXPECT_EQ(report()["capture"]["handed_over_bytes"], 0);

  record(lidar, pocl(), {"--emulate", "noncoherent"});
  text = bufscope({"report", session()}).out;
  EXPECT_THAT(text, HasSubstr("Checked calls and contents. Checksums covered "));
  EXPECT_THAT(text, HasSubstr("note: This run emulated"));
  EXPECT_THAT(bufscope({"report", session(), "--format", "sarif"}).out,
              HasSubstr("This run emulated"));
  const Json capture = report()["capture"];
  EXPECT_GT(capture["fingerprinted_bytes"], 0);
  EXPECT_LE(capture["fingerprinted_bytes"], capture["handed_over_bytes"]);
}

TEST_F(ReportFile, TakesTheReportInPlaceOfTheTerminal) {
  writeFile(path("out.sarif"), "an older report");
  const Outcome outcome = bufscope({"check", "--format", "sarif", "--report-file", "out.sarif",
                                    "--", build("a", leakOn("left"))});
  EXPECT_THAT(outcome.err, Not(HasSubstr("event-leak")));
  EXPECT_EQ(faultResults(Json::parse(readFile(path("out.sarif")))).size(), 1);
}

TEST_F(ReportFile, IsCheckedBeforeTheProgramRuns) {
  const Outcome outcome =
      bufscope({"check", "--report-file", "no/such/folder", "--", "touch", "ran"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write no/such/folder"));
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

TEST_F(ReportFile, MayBeAPipeOrALogThatIsBeingWritten) {
  const std::string file = capture("a", leakOn("left"));
  const std::string expected = bufscope({"report", file}).out;
  const auto shell = [&](const std::string& script) {
    return run({"sh", "-c", script, kBufscope, file}, {}, path("")).out;
  };
  EXPECT_EQ(shell(R"(echo first; "$0" report "$1" --report-file /dev/stdout; echo last)"),
            "first\n" + expected + "last\n");
  EXPECT_EQ(shell(R"(mkfifo pipe; "$0" report "$1" --report-file pipe & cat pipe)"), expected);
}

TEST_F(ReportFile, IsNeverAnInput) {
  const std::string file = capture("a", "");
  const std::string bytes = readFile(file);
  std::filesystem::create_symlink(file, path("link"));
  writeFile(path("kept.supp"), "rule=*\n");
  for (const Words& arguments : std::vector<Words>{
           {"report", file, "--report-file", "link"},
           {"report", file, "--generate-suppressions", "./a.bufscope"},
           {"report", file, "--suppress", "kept.supp", "--generate-suppressions", "kept.supp"},
           {"diff", file, "other", "--report-file", file},
           {"export", file, "--format", "csv", "-o", "link"},
           {"check", "-o", "new", "--report-file", "./new", "--", path("a/app")}}) {
    const Outcome outcome = bufscope(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite"));
  }
  EXPECT_EQ(readFile(file), bytes);
}

TEST_F(Sarif, DescribesAFindingRelativeToItsRepository) {
  const Json log = parsed({"report", capture("my répo #1", leakOn("left")), "--format", "sarif"});
  EXPECT_EQ(log.at("version"), "2.1.0");
  const Json& run = log.at("runs").at(0);
  EXPECT_THAT(run.at("originalUriBaseIds").at("SRCROOT").at("uri").get<std::string>(),
              testing::AllOf(StartsWith("file:///"), testing::EndsWith("/my%20r%C3%A9po%20%231/")));

  const Json result = faultResults(log).at(0);
  EXPECT_EQ(result.at("level"), "warning");
  EXPECT_EQ(result.at("suppressions"), Json::array());
  EXPECT_FALSE(result.contains("baselineState"));
  const Json& rule = run.at("tool").at("driver").at("rules").at(result.at("ruleIndex").get<int>());
  EXPECT_EQ(rule.at("id"), "event-leak");
  EXPECT_THAT(rule.at("help").at("text").get<std::string>(), StartsWith("Fix: "));

  const Json& place = result.at("locations").at(0).at("physicalLocation");
  EXPECT_EQ(place.at("artifactLocation"),
            Json({{"uri", "src/camera.c"}, {"uriBaseId", "SRCROOT"}}));
  EXPECT_EQ(place.at("region").at("startLine"), kFirstLine);
  EXPECT_THAT(result.at("relatedLocations").dump(), HasSubstr("created here"));
  EXPECT_THAT(result.at("stacks").at(0).at("frames").dump(), HasSubstr(R"("main")"));
}

TEST_F(Sarif, TakesAnotherRootAndFindsSourcesThatHaveMoved) {
  const std::string file = capture("a b", leakOn("left"));
  const auto uriUnder = [&](const std::string& root) {
    return faultResults(parsed({"report", file, "--format", "sarif", "--source-root", root}))
        .at("/0/locations/0/physicalLocation/artifactLocation/uri"_json_pointer)
        .get<std::string>();
  };
  EXPECT_EQ(uriUnder("."), "a%20b/src/camera.c");
  EXPECT_THAT(uriUnder("a b/.git"), StartsWith("file:///"));
  std::filesystem::rename(path("a b"), path("elsewhere"));
  EXPECT_EQ(uriUnder("elsewhere"), "src/camera.c");
}

TEST_F(Sarif, FingerprintsAreDistinctAndOutliveLineNumbers) {
  const auto fingerprints = [this](const std::string& file) {
    std::set<Json> all;
    for (const Json& result : faultResults(parsed({"report", file, "--format", "sarif"})))
      all.insert(result.at("partialFingerprints"));
    return all;
  };
  const std::string body = leakOn("left") + leakOn("left") + leakOn("right");
  const std::set<Json> first = fingerprints(capture("a", body));
  EXPECT_EQ(first.size(), 3);
  EXPECT_EQ(fingerprints(capture("b", "\n\n    " + body)), first);
}

TEST_F(Sarif, NamesTheModuleWhenThereAreNoLines) {
  const Json log = parsed(
      {"report", capture("a", leakOn("left"), {}), "--format", "sarif", "--source-root", "a"});
  const Json location = faultResults(log).at(0).at("locations").at(0);
  EXPECT_EQ(location.at("physicalLocation").at("artifactLocation").at("uri"), "app");
  EXPECT_EQ(location.at("physicalLocation").at("region").at("startLine"), 1);
  EXPECT_EQ(location.at("logicalLocations").at(0).at("fullyQualifiedName"), "work");
}

TEST_F(Sarif, ANameIsNeitherALinkNorAPlaceholder) {
  const Json log = parsed(
      {"report", capture("a", leakOn("left"), {"-g"}, "[here](1){0}\xff"), "--format", "sarif"});
  EXPECT_THAT(faultResults(log).at(0).at("message").at("text").get<std::string>(),
              HasSubstr("[here] (1){{0}}"));
}

}  // namespace
}  // namespace bufscope::test
