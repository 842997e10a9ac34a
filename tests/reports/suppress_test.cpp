#include "tests/reports/small_program.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;

const std::string kSample = BUFSCOPE_SOURCE_DIR "/tests/reports/samples/first_release.supp";

class Suppress : public SmallProgramTest {
 protected:
  std::string twoLeaks() const { return capture("repo", leakOn("left") + leakOn("right")); }

  Json reportWith(const std::string& file, const std::string& entries) const {
    writeFile(path("my.supp"), entries);
    return parsed({"report", file, "--format", "json", "--suppress", "my.supp"});
  }
};

TEST_F(Suppress, ReadsTheFirstReleasesSample) {
  const Words command{"report", twoLeaks(), "--fail-on", "warning", "--suppress", kSample};
  const Outcome text = bufscope(command);
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, HasSubstr("; 2 suppressed.\n"));
  EXPECT_THAT(text.out,
              HasSubstr(".supp:5: note: unused suppression: rule=from-a-later-version*\n"));

  const Json json = parsed(command + Words{"--format", "json"});
  EXPECT_EQ(faults(json.at("findings")), Json::array());
  EXPECT_EQ(json.at("suppressed").at(0).at("suppressed_by").at("line"), 3);
  EXPECT_EQ(json.at("suppressed").at(1).at("suppressed_by").at("line"), 4);
  EXPECT_EQ(json.at("unused_suppressions").size(), 2);

  const Json sarif = parsed(command + Words{"--format", "sarif"});
  EXPECT_EQ(faultResults(sarif), Json::array());
  const Json suppression =
      sarif.at("/runs/0/properties/suppressedResults/0/suppressions/0"_json_pointer);
  EXPECT_EQ(suppression.at("kind"), "external");
  EXPECT_EQ(suppression.at("justification"), "the vendor's sample does it");
  EXPECT_EQ(sarif.at("/runs/0/invocations/0/toolConfigurationNotifications"_json_pointer).size(),
            2);
}

TEST_F(Suppress, NeedsEveryConditionOfALineToHold) {
  const std::string file = twoLeaks();
  for (const auto& [entry, covered] :
       std::vector<std::pair<std::string, int>>{{"rule=event-leak", 2},
                                                {"rule=buffer-leak", 0},
                                                {"file=camera.c", 2},
                                                {"file=amera.c", 0},
                                                {"file=./src/*.[ch]", 2},
                                                {"file=repo/", 2},
                                                {"file=src", 0},
                                                {"function=w?rk", 2},
                                                {"function=main", 0},
                                                {"module=app", 2},
                                                {"module=lib*", 0},
                                                {"buffer=left*", 1},
                                                {"buffer=left", 0},
                                                {"buffer=left\\*", 0},
                                                {"function=work buffer=right*", 1},
                                                {"function=play buffer=right*", 0},
                                                {"# rule=*", 0}})
    EXPECT_EQ(faults(reportWith(file, entry).at("suppressed")).size(), covered) << entry;
}

TEST_F(Suppress, AddsUpSeveralFiles) {
  writeFile(path("1.supp"), "buffer=left*");
  writeFile(path("2.supp"), "buffer=right*");
  const Words rest{twoLeaks(), "--fail-on", "warning"};
  EXPECT_EQ(bufscope(Words{"report", "--suppress", "1.supp"} + rest).status, 1);
  EXPECT_EQ(bufscope(Words{"report", "--suppress", "1.supp", "--suppress", "2.supp"} + rest).status,
            0);
}

TEST_F(Suppress, ReadsFilesAsEditorsSaveThem) {
  const std::string file = twoLeaks();
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char letter : std::string("# why\r\nbuffer=left*\r\n")) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& entries : Words{"# why\r\nbuffer=left*\r\n", "# why\rbuffer=left*\r",
                                          "\xef\xbb\xbf# why\nbuffer=left*",
                                          " \t\n\tBUFFER=\"LEFT CAMERA\"  \n\n", little, big}) {
    const Json suppressed = faults(reportWith(file, entries).at("suppressed"));
    ASSERT_EQ(suppressed.size(), 1) << entries;
    EXPECT_EQ(suppressed[0].at("suppressed_by").at("line"), 2) << entries;
  }
}

TEST_F(Suppress, NamesABadLineBeforeTheProgramRuns) {
  for (const auto& [line, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"colour=red", "bad.supp:3: unknown key 'colour'"},
           {"rule=event-leek", "bad.supp:3: there is no rule 'event-leek'"},
           {"event-leak", "bad.supp:3: expected KEY=PATTERN"},
           {"buffer=left camera", "bad.supp:3: expected KEY=PATTERN"},
           {"buffer=\"left", "bad.supp:3: a quote is not closed"},
           {"buffer=\"a\"b", "bad.supp:3: a space must follow"},
           {"buffer=\"\"", "bad.supp:3: 'buffer' has no pattern"},
           {"file= function=work", "bad.supp:3: unexpected '='"},
           {"file=a.c, function=work", "bad.supp:3: conditions are separated by spaces"},
           {"file=a file=b", "bad.supp:3: 'file' is given twice"},
           {"file=src\\camera.c", "bad.supp:3: a backslash"},
           {"file=" + std::string(4092, 'x'), "bad.supp:3: the line is longer than 4,096 bytes"},
           {std::string(1 << 20, '\n'), "bad.supp is larger than 1 MiB"},
           {std::string(1, '\0'), "bad.supp is not text"}}) {
    writeFile(path("bad.supp"), "# fine\r\n\r\n" + line);
    const Outcome outcome = bufscope({"check", "--suppress", "bad.supp", "--", "touch", "ran"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
  EXPECT_THAT(bufscope({"check", "--suppress", ".", "--", "touch", "ran"}).err,
              HasSubstr("cannot read ."));
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

TEST_F(Suppress, GeneratedEntriesCoverTheSameFindingsLaterAndNoOthers) {
  const std::string name = "a[0]* \"#1\" \\n\n\xff";
  for (const Words& flags : {Words{"-g"}, Words{}, Words{"-s"}}) {
    bufscope({"report", capture("old", leakOn("left"), flags, name), "--generate-suppressions",
              "made.supp"});
    const std::string entries = readFile(path("made.supp"));
    const Json later =
        reportWith(capture("new", leakOn("right") + leakOn("left"), flags, name), entries);
    EXPECT_EQ(faults(later.at("suppressed")).size(), 1) << entries;
    EXPECT_EQ(faults(later.at("findings")).size(), 1) << entries;
    EXPECT_EQ(later.at("unused_suppressions"), Json::array());
    EXPECT_THAT(entries, HasSubstr(R"(buffer="a\[0\]\* \"#1\" \\n?)"));
  }
}

TEST_F(Suppress, ANameThatLooksLikeADefaultIsStillTheUsers) {
  bufscope({"report", capture("repo", leakOn("left"), {"-g"}, "buffer at dawn"),
            "--generate-suppressions", "made.supp"});
  EXPECT_THAT(readFile(path("made.supp")), HasSubstr("buffer=\"buffer at dawn"));
}

}  // namespace
}  // namespace bufscope::test
