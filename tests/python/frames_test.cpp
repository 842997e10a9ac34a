// What must hold for each build of CPython.
#include <set>

#include "tests/python/python_test.h"

namespace bufscope::test {
namespace {

const std::string kCondaPythons = BUFSCOPE_BUILD_DIR "/python/";

/// Debian's, and those that ./dev test has got: by default, these.
Words knownPythons() {
  std::set<std::string> versions{"Debian", "3.9", "3.10", "3.14t", "3.15"};
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(kCondaPythons, error))
    versions.insert(entry.path().filename());
  versions.erase("3.8");
  return {versions.begin(), versions.end()};
}

class EachPython : public ProductTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { NEEDS(std::filesystem::exists(python()), "Python " + GetParam()); }

  static std::string python() {
    return GetParam() == "Debian" ? kDebianPython : kCondaPythons + GetParam() + "/bin/python3";
  }
  Outcome recordScript(const std::string& script, const Words& arguments = {},
                       const Words& options = {}) const {
    Outcome outcome = record(Words{python(), kScripts + script} + arguments, withMinicl(),
                             options + Words{"--no-probe"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  }
};

INSTANTIATE_TEST_SUITE_P(, EachPython, testing::ValuesIn(knownPythons()), [](const auto& each) {
  std::string name = each.param;
  std::ranges::replace(name, '.', '_');
  return name;
});

TEST_P(EachPython, StacksAreThoseOfItsOwnTracebacks) {
  const std::string printed = recordScript("tracebacks.py").out;
  EXPECT_GT(std::ranges::count(printed, '\n'), 70);
  EXPECT_EQ(tracebacksIn(session()), printed);
}

TEST_P(EachPython, BuffersHaveTheNamesOfTheirVariables) {
  recordScript("names.py");
  const Json buffers = report()["buffers"];
  EXPECT_EQ(buffers.size(), 15U);
  for (const Json& buffer : buffers) {
    const std::string name = buffer["name"];
    EXPECT_EQ(name.starts_with("buffer at names.py:") ? "-" : name, labelAt(buffer["created_at"]));
  }
}

TEST_P(EachPython, TwoMistakesAreTwoFindingsAtTheirLines) {
  recordScript("mistakes.py", {"twice"});
  const Json json = report();
  ASSERT_THAT(labelsOfRule(json, "bad-unmap"), ElementsAre("first", "second"));
  EXPECT_EQ(json["findings"][0]["location"]["function"], "twice");
  EXPECT_EQ(json["findings"][0]["location"]["module"], "python");
}

TEST_P(EachPython, AGuardedStoreHasItsLine) {
  recordScript("mistakes.py", {"store"}, {"--check", "access"});
  EXPECT_THAT(labelsOfRule(report(), "stale-map-pointer"), ElementsAre("store"));
}

TEST_P(EachPython, ItEndsWellWhileDaemonThreadsAreCalling) {
  recordScript("mistakes.py", {"daemons"});
  EXPECT_EQ(report()["program"]["exit_code"], 0);
}

using OtherPython = ProductTest;

TEST_F(OtherPython, AnUnknownVersionKeepsNativeFramesAndSaysSo) {
  const std::string python = kCondaPythons + "3.8/bin/python3";
  NEEDS(std::filesystem::exists(python), "Python 3.8");
  record({python, kScripts + "mistakes.py", "twice"}, withMinicl(), {"--no-probe"});
  EXPECT_THAT(labelsOfRule(report(), "bad-unmap"), ElementsAre("no line"));
  EXPECT_THAT(bufscope({"report", session()}).out, HasSubstr("This build of Python 3.8."));
}

TEST_F(OtherPython, OneThatIsLoadedLateAndRestartedLeavesItsHostsLinesAlone) {
  const std::string library =
      run({kDebianPython, "-c",
           "import sysconfig; print(end=sysconfig.get_config_var('INSTSONAME'))"})
          .out;
  writeFile(path("plugin.py"),
            "import ctypes\nctypes.CDLL('libOpenCL.so.1').clCreateBuffer(None, 0, 1, None, None)  "
            "# script\n");
  const Outcome outcome = record({testProgram("python_host"), library, "import plugin"},
                                 {{"PYTHONPATH", path("")}, {"PATH", "/usr/bin"}}, {"--no-probe"});
  NEEDS(outcome.status != 2, "libpython");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  Words labels;
  const Json json = report();
  for (const Json& finding : json["findings"])
    labels.push_back(labelAt(finding["location"]) + finding["count"].dump());
  EXPECT_THAT(labels, testing::UnorderedElementsAre("before1", "script2", "beside2", "after1"));
}

}  // namespace
}  // namespace bufscope::test
