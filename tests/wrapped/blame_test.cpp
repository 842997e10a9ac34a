#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "tests/support/product.h"

namespace bufscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::SizeIs;
using testing::UnorderedElementsAre;

const std::string kPrograms = BUFSCOPE_SOURCE_DIR "/tests/wrapped/programs/";

/// The comment that ends the line, or else its number.
std::string labelOf(const Json& location) {
  std::istringstream lines(readFile(location.at("file").get<std::string>()));
  std::string line;
  for (int number = 0; number < location.at("line"); ++number) std::getline(lines, line);
  const std::size_t comment = line.find("// ");
  return comment != std::string::npos ? line.substr(comment + 3) : location.at("line").dump();
}

Words labelsOf(const Json& items) {
  Words labels;
  for (const Json& item : items)
    if (item.value("severity", "") != "note") labels.push_back(labelOf(item.at("location")));
  return labels;
}

class Wrapped : public ProductTest, public testing::WithParamInterface<std::string> {
 protected:
  std::string capture(const Words& arguments, const std::string& program = "wrapped_") const {
    std::string file = path("run");
    for (const std::string& word : arguments) file += "-" + word;
    bufscope(Words{"record", "-o", file, "--", testProgram(program + GetParam())} + arguments);
    return file;
  }
  Json findings(const Words& arguments) const { return report(capture(arguments))["findings"]; }
  Json compare(const Words& before, const Words& after) const {
    return Json::parse(bufscope({"diff", capture(before), capture(after), "--format", "json"}).out);
  }
  Words left(const std::string& file, const std::string& entries) const {
    writeFile(path("my.supp"), entries);
    return labelsOf(Json::parse(
        bufscope({"report", file, "--suppress", "my.supp", "--format", "json"}).out)["findings"]);
  }
  std::string generated(const std::string& file) const {
    bufscope({"report", file, "--generate-suppressions", "generated.supp"});
    return readFile(path("generated.supp"));
  }
};

INSTANTIATE_TEST_SUITE_P(Built, Wrapped, testing::Values("O0", "O2"),
                         [](const auto& each) { return each.param; });

TEST_P(Wrapped, NamesAndPlacesEachBufferAtItsOwner) {
  for (const auto& [program, names] : {std::pair("wrapped_", 13), std::pair("wrapped_c_", 8)}) {
    const Json json = report(capture({program}, program));
    std::set<std::string> seen;
    for (const Json& buffer : json["buffers"]) {
      const std::string name = buffer["name"];
      seen.insert(name);
      EXPECT_THAT(labelOf(buffer["created_at"]) + " ", testing::HasSubstr(" " + name + " "));
    }
    EXPECT_THAT(seen, SizeIs(names));
    EXPECT_THAT(json["memory"]["sites"], SizeIs(names));
  }
}

TEST_P(Wrapped, BlamesEachCallerThatWentWrong) {
  EXPECT_THAT(labelsOf(findings({})), IsEmpty());
  const Json all = findings({"camera", "lidar", "fill", "event"});
  EXPECT_THAT(labelsOf(all), ElementsAre("the camera's copy", "the lidar's copy", "the pool's fill",
                                         "the first event"));
  EXPECT_EQ(all[0]["count"], 12);
  EXPECT_EQ(labelOf(all[0]["related"][1]), "the camera's map");
  EXPECT_NE(all[0]["fingerprint"].get<std::string>().substr(0, 16),
            all[1]["fingerprint"].get<std::string>().substr(0, 16));
  EXPECT_EQ(findings({"lidar"})[0]["fingerprint"], all[1]["fingerprint"]);
  EXPECT_THAT(labelsOf(report(capture({}, "wrapped_c_"))["findings"]),
              ElementsAre("the first unwritten", "the second unwritten"));
}

TEST_P(Wrapped, BlamesAHelperOnceForAllItsCallers) {
  const Json all = findings({"hundred", "lost", "tail"});
  EXPECT_THAT(labelsOf(all),
              ElementsAre("the last call of publish", "the careless copy", "the lost event"));
  EXPECT_EQ(all[1]["count"], 100);
  EXPECT_EQ(labelOf(all[1]["related"].back()), "the careless map");
  EXPECT_EQ(all[2]["count"], 33);
  EXPECT_THAT(all[2]["message"].get<std::string>(), testing::StartsWith("33 events"));
  EXPECT_THAT(labelsOf(findings({"carried"})), ElementsAre("the copy before the map"));
  EXPECT_THAT(labelsOf(findings({"camera", "lidar", "no-radar"})), ElementsAre("the launch"));
}

TEST_P(Wrapped, GivesTheSameAnswerWhenAnalysedAfresh) {
  const std::string file = capture({"camera", "tail", "hundred"});
  const Json first = report(file);
  ASSERT_EQ(run({"sqlite3", file, "UPDATE session SET analysis_version = 0"}).status, 0);
  EXPECT_EQ(report(file)["findings"], first["findings"]);
  EXPECT_EQ(report(file)["memory"], first["memory"]);
}

TEST_P(Wrapped, ShowsWaitsFramesAndCallsAtTheCaller) {
  const std::string file = capture({"camera"});
  const Json time = report(file)["time"];
  EXPECT_THAT(labelsOf(time["waits"]),
              IsSupersetOf({"the frame's wait", "the last wait", "the camera's map"}));
  EXPECT_THAT(time["frames"]["location"]["file"].get<std::string>(),
              testing::EndsWith("pipeline.cpp"));

  std::istringstream rows(bufscope({"export", file, "--format", "csv", "-o", "-"}).out);
  const std::string place =
      "pipeline.cpp," + std::to_string(lineWith(kPrograms + "pipeline.cpp", "the camera's copy")) +
      ",";
  int launches = 0;
  for (std::string row; std::getline(rows, row);)
    if (row.find(",kernel,") != std::string::npos && row.find(place) != std::string::npos)
      ++launches;
  EXPECT_EQ(launches, 12);
}

TEST_P(Wrapped, DiffFailsOnAMistakeAtANewCaller) {
  const auto expectNew = [this](const Words& before, const Words& after, const Words& labels) {
    const Json diff = compare(before, after);
    EXPECT_EQ(labelsOf(diff["new"]), labels) << testing::PrintToString(after);
    EXPECT_THAT(labelsOf(diff["fixed"]), IsEmpty()) << testing::PrintToString(after);
  };
  expectNew({"camera"}, {"camera", "lidar"}, {"the lidar's copy"});
  // No caller is left that goes right.
  expectNew({"camera", "no-radar"}, {"camera", "lidar", "no-radar"}, {"the lidar's copy"});
  expectNew({"camera", "no-lidar", "no-radar"}, {"camera", "lidar", "no-radar"},
            {"the lidar's copy"});
  EXPECT_EQ(bufscope({"diff", capture({"camera"}), capture({"camera", "lidar"})}).status, 1);

  expectNew({"camera"}, {"camera", "extra"}, {});
  expectNew({"camera", "no-lidar", "no-radar"}, {"camera"}, {});
  expectNew({"camera"}, {"camera", "no-lidar", "no-radar"}, {});
  expectNew({"camera", "lidar", "no-radar"}, {"camera", "lidar"}, {});
  expectNew({"hundred", "lost"}, {"hundred", "one-more", "lost", "more-lost"}, {});

  const Json swapped = compare({"camera"}, {"lidar"});
  EXPECT_THAT(labelsOf(swapped["new"]), ElementsAre("the lidar's copy"));
  EXPECT_THAT(labelsOf(swapped["fixed"]), ElementsAre("the camera's copy"));
}

TEST_P(Wrapped, ASuppressionCoversOneCallerOnly) {
  const std::string ofCamera = generated(capture({"camera"}));
  for (const std::string& file :
       {capture({"camera", "lidar"}), capture({"camera", "lidar", "no-radar"})}) {
    EXPECT_THAT(left(file, "buffer=camera"), ElementsAre("the lidar's copy"));
    EXPECT_THAT(left(file, ofCamera), ElementsAre("the lidar's copy"));
    EXPECT_THAT(left(file, generated(file)), IsEmpty());
  }
  EXPECT_THAT(
      left(capture({"hundred", "one-more", "lost"}), generated(capture({"hundred", "lost"}))),
      IsEmpty());
}

TEST_P(Wrapped, SuppressionsOfTheFirstReleaseCoverWhatTheyCovered) {
  const std::string file = capture({"camera", "lidar", "fill", "event", "hundred"});
  EXPECT_THAT(left(file, readFile(kPrograms + "../first_release.supp")), IsEmpty());
  EXPECT_THAT(left(file, "file=toolkit.cpp function=copy buffer=mem_"),
              UnorderedElementsAre("the pool's fill", "the first event"));

  // It named only the first buffer of the finding that all callers shared.
  const std::string entry =
      "rule=kernel-on-mapped-buffer file=toolkit.cpp function=copy buffer=camera\n";
  const std::string heading =
      "# Findings that bufscope sets aside when given --suppress and this file.\n";
  EXPECT_THAT(left(file, heading + entry),
              UnorderedElementsAre("the pool's fill", "the first event"));
  EXPECT_THAT(left(file, entry), Contains("the lidar's copy"));
}

}  // namespace
}  // namespace bufscope::test
