#include <algorithm>
#include <functional>
#include <set>
#include <sstream>

#include "tests/support/emulated_board.h"
#include "tests/support/product.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

namespace fs = std::filesystem;

constexpr int kNotRecorded = 2;
constexpr int kWrongResult = 3;
constexpr int kUnsupported = 77;
constexpr int kNoDevice = 78;
const Words kAccess{"--check", "access"};

struct Scenario {
  std::string program;
  std::string name;
  bool needsAccess = false;
  bool wrongResult = false;
  std::set<std::string> expected;  ///< "RULE SEVERITY at LINE".
};

std::ostream& operator<<(std::ostream& out, const Scenario& scenario) {
  return out << scenario.name;
}

std::vector<Scenario> readScenarios() {
  std::set<fs::path> files(fs::directory_iterator(BUFSCOPE_SOURCE_DIR "/tests/cases/programs"), {});
  std::vector<Scenario> scenarios;
  for (const fs::path& file : files) {
    std::istringstream lines(readFile(file));
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      const std::string opening = "SCENARIO(";
      const std::string mark = "// expect: ";
      if (line.starts_with(opening))
        scenarios.push_back({file.stem(),
                             line.substr(opening.size(), line.find(')') - opening.size()),
                             line.find("// access") != std::string::npos,
                             line.find("// wrong result") != std::string::npos});
      if (const auto at = line.find(mark); at != std::string::npos)
        scenarios.back().expected.insert(line.substr(at + mark.size()) + " at " +
                                         std::to_string(number));
    }
  }
  return scenarios;
}

template <typename Condition>
auto scenariosThat(Condition condition) {
  std::vector<Scenario> scenarios = readScenarios();
  std::erase_if(scenarios, std::not_fn(condition));
  return testing::ValuesIn(scenarios);
}

std::string nameOf(const testing::TestParamInfo<Scenario>& each) {
  return each.param.program + "_" + each.param.name;
}

class ScenarioTest : public ProductTest, public testing::WithParamInterface<Scenario> {
 protected:
  int statusWith(const Words& options, const Environment& driver = pocl()) const {
    return record({testProgram("case_" + GetParam().program), GetParam().name}, driver, options)
        .status;
  }

  void expectItsFindings(const Words& options) const {
    const bool needsIntel = GetParam().program == "usm";
    if (needsIntel) NEEDS(isAvailable(intelCpu()), "Intel's CPU runtime");
    expectItsFindings(options, needsIntel ? intelCpu() : pocl());
  }

  void expectItsFindings(const Words& options, const Environment& driver) const {
    const Scenario& scenario = GetParam();
    const int status = statusWith(options, driver);
    if (status == kNotRecorded || status == kNoDevice) NEEDS(isAvailable(driver), "the driver");
    ASSERT_NE(status, kNoDevice) << "the driver has a device, but not under bufscope";
    if (status == kUnsupported) GTEST_SKIP() << "the driver lacks a feature";
    if (scenario.expected.empty() || (scenario.wrongResult && !scenario.needsAccess)) {
      EXPECT_EQ(status, 0);
    }

    EXPECT_EQ(findingsIn(session()), scenario.expected) << bufscope({"report", session()}).out;
  }

  std::set<std::string> findingsIn(const std::string& file) const {
    std::set<std::string> found;
    const Json json = report(file);
    for (const Json& finding : json["findings"]) {
      const std::string text = finding["rule"].get<std::string>() + " " +
                               finding["severity"].get<std::string>() + " at " +
                               finding["location"]["line"].dump();
      if (finding["severity"] != "note" || GetParam().expected.contains(text)) found.insert(text);
    }
    return found;
  }
};

using Case = ScenarioTest;
TEST_P(Case, GetsItsFindingsAndNoOthers) {
  expectItsFindings(GetParam().needsAccess ? kAccess : Words());
}
INSTANTIATE_TEST_SUITE_P(All, Case, testing::ValuesIn(readScenarios()), nameOf);

using Hang = ScenarioTest;

TEST_P(Hang, IsExplainedOnADriverThatSubmitsOnlyAtAFlush) {
  NEEDS(isAvailable(rusticl()), "Rusticl");
  expectItsFindings({"--duration", "4s"}, rusticl());
}
INSTANTIATE_TEST_SUITE_P(All, Hang, scenariosThat([](const Scenario& each) {
                           return each.name == "polled_without_a_flush" ||
                                  each.name == "a_semaphore_that_a_callback_posts";
                         }),
                         nameOf);

using LookAlike = ScenarioTest;
TEST_P(LookAlike, SucceedsInSilenceUnderGuardsAndEmulation) { expectItsFindings(kAccess); }
INSTANTIATE_TEST_SUITE_P(All, LookAlike, scenariosThat([](const Scenario& each) {
                           return each.expected.empty() && !each.needsAccess;
                         }),
                         nameOf);

using LuckyProgram = ScenarioTest;
TEST_P(LuckyProgram, GoesWrongUnderEmulation) {
  EXPECT_EQ(statusWith({"--emulate", "noncoherent"}), kWrongResult);
}
INSTANTIATE_TEST_SUITE_P(All, LuckyProgram,
                         scenariosThat([](const Scenario& each) { return each.wrongResult; }),
                         nameOf);

using EmulatedProgram = ScenarioTest;
TEST_P(EmulatedProgram, SucceedsInSilenceOnOtherDrivers) {
  bool hasBoth = true;
  for (const Environment& driver : {rusticl(), oclgrind()}) {
    if (!isAvailable(driver)) {
      hasBoth = false;
      continue;
    }
    // Where it fails by itself, the driver is at fault.
    if (run({testProgram("case_" + GetParam().program), GetParam().name}, driver).status == 0)
      expectItsFindings(kAccess, driver);
  }
  NEEDS(hasBoth, "Rusticl or Oclgrind");
}
INSTANTIATE_TEST_SUITE_P(All, EmulatedProgram, scenariosThat([](const Scenario& each) {
                           return each.program == "emulation";
                         }),
                         nameOf);

using OnAarch64 = ScenarioTest;
TEST_P(OnAarch64, GetsTheFindingsOfTheSameDriverHere) {
  NEEDS(kAarch64.isPrepared(), kAarch64.needs());
  NEEDS(isAvailable(rusticl()), "Rusticl");
  const Scenario& scenario = GetParam();
  const Words options = scenario.needsAccess || scenario.expected.empty() ? kAccess : Words();
  const int status = statusWith(options, rusticl());
  if (status == kUnsupported) GTEST_SKIP() << "the driver lacks a feature";

  Environment environment = kAarch64.environment();
  environment["BUFSCOPE_PROBE_SECONDS"] = "100";
  const Outcome there =
      run(kAarch64.target() + Words{"record", "-o", path("raw")} + options +
              Words{"--", kAarch64.program("case_" + scenario.program), scenario.name},
          environment);
  if (scenario.expected.empty()) {
    EXPECT_EQ(there.status, status) << there.err;
  }
  EXPECT_EQ(findingsIn(path("raw")), findingsIn(session()))
      << bufscope({"report", path("raw")}).out;
}
INSTANTIATE_TEST_SUITE_P(Arm, OnAarch64, scenariosThat([](const Scenario& each) {
                           return each.program == "host_arrays" || each.program == "in_flight" ||
                                  each.program == "windows";
                         }),
                         nameOf);

}  // namespace
}  // namespace bufscope::test
