#include <sstream>

#include "tests/support/product.h"

namespace bufscope::test {
namespace {

class Installation : public ProductTest {
 protected:
  /// It is moved afterwards, so that nothing can lean on the prefix.
  void SetUp() override {
    const Outcome installed = run({CMAKE_PROGRAM, "--install", BUFSCOPE_BUILD_DIR, "--component",
                                   "cli", "--prefix", path("a")});
    ASSERT_EQ(installed.status, 0) << installed.err;
    std::filesystem::rename(path("a"), path("moved"));
  }

  std::string help(const Words& command) const {
    return run(Words{path("moved/bin/" + command[0])} + Words(command.begin() + 1, command.end()) +
               Words{"--help"})
        .out;
  }

  /// What bash offers for the last word, with a space after each.
  std::string completions(const std::string& program, const Words& words) const {
    const char* script = R"(source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _bufscope
                            printf '%s ' "${COMPREPLY[@]}")";
    return run(Words{"bash", "-c", script,
                     path("moved/share/bash-completion/completions/" + program),
                     path("moved/bin/" + program)} +
               words)
        .out;
  }
};

TEST_F(Installation, AnExampleShowsItsInstalledSource) {
  const std::string examples = path("moved/lib/bufscope/examples");
  Environment environment = pocl();
  environment["BUFSCOPE_TARGET"] = "";
  const Outcome checked = run({path("moved/bin/bufscope"), "check", "-o", session(), "--",
                               examples + "/sensor_pipeline", "--frames", "12"},
                              environment);
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, testing::HasSubstr("(queue_, denoise_"));
  EXPECT_EQ(report()["findings"][0]["location"]["file"],
            examples + "/resources/examples/sensor_pipeline.cpp");
}

TEST_F(Installation, TheManualAndTheCompletionHaveEveryOption) {
  ASSERT_EQ(completions("bufscope", {""}),
            "run record check report diff replay explain probe export ");
  ASSERT_EQ(completions("bufscope-target", {""}), "record serve probe ");
  std::vector<Words> commands{{"bufscope"}, {"bufscope-target", "serve"}};
  std::istringstream names(completions("bufscope", {""}));
  for (std::string name; names >> name;) commands.push_back({"bufscope", name});
  for (const Words& command : commands) {
    std::string manual = readFile(path("moved/share/man/man1/" + command[0] + ".1"));
    std::erase(manual, '\\');
    const std::string offered =
        completions(command[0], Words(command.begin() + 1, command.end()) + Words{"--"});
    std::istringstream lines(help(command));
    int count = 0;
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("  -")) continue;
      const std::string term = line.substr(2, line.find("  ", 2) - 2);
      const std::string option = term.substr(term.find("--"));
      EXPECT_THAT(manual, testing::HasSubstr(".TP\nfB" + term + "fR\n"));
      EXPECT_THAT(offered, testing::HasSubstr(option.substr(0, option.find(' ')) + " "));
      ++count;
    }
    EXPECT_GE(count, 2) << command.back();
  }
}

TEST_F(Installation, ValuesAreCompleted) {
  EXPECT_EQ(completions("bufscope", {"check", "--check", "c"}), "calls contents ");
  EXPECT_EQ(completions("bufscope", {"export", "--format", "=", "p"}), "perfetto png ");
  EXPECT_EQ(completions("bufscope", {"explain", "event-l"}), "event-leak ");
  EXPECT_EQ(completions("bufscope", {"check", "--", "app", "--che"}), " ");
}

}  // namespace
}  // namespace bufscope::test
