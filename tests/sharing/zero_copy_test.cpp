#include <set>

#include "tests/capture/capture_test.h"

namespace bufscope::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr std::uint64_t kMebibyte = 1 << 20;

class ZeroCopy : public ProductTest {
 protected:
  Json onPocl(const Words& arguments, const Words& options = {},
              const Environment& more = {}) const {
    EXPECT_EQ(record(Words{testProgram("frames")} + arguments, pocl() + more, options).status, 0);
    return report();
  }
  /// It aliases only arrays that are aligned to 64 bytes.
  Json onStandIn(const std::string& maps, const Words& arguments, const Words& options = {}) const {
    const Environment driver =
        pocl() + Environment{{"STAND_IN_MAPS", maps},
                             {"XDG_CACHE_HOME", BUFSCOPE_BUILD_DIR "/tests/cache-" + maps}};
    EXPECT_EQ(record(Words{testProgram("frames_on_copying")} + arguments, driver, options).status,
              0);
    return report();
  }

  static Json answerIn(const Json& json) { return json["buffers"][0]["zero_copy"]; }
  static std::string verdictIn(const Json& json) {
    return answerIn(json)["verdict"].get<std::string>() + " " +
           answerIn(json)["evidence"].get<std::string>();
  }
  /// The rules of this file, and any error or warning.
  static Words rulesIn(const Json& json) {
    const std::set<std::string> own{"shadow-copy", "misaligned-host-pointer", "avoidable-copy",
                                    "map-copies-unused-data", "map-pointer-moved"};
    Words rules = faultsIn(json);
    for (const Json& finding : json["findings"])
      if (own.contains(finding["rule"])) rules.push_back(finding["rule"]);
    return rules;
  }
  static Json findingIn(const Json& json, const std::string& rule) {
    for (const Json& finding : json["findings"])
      if (finding["rule"] == rule) return finding;
    return {{"message", ""}, {"fix", ""}};
  }
  std::string exported() const {
    bufscope({"export", session(), "--format", "csv", "-o", path("spans.csv")});
    return readFile(path("spans.csv"));
  }
};

TEST_F(ZeroCopy, IsMeasuredAndSilentWhereTheDriverAliases) {
  for (const char* memory : {"alloc", "ragged"}) {
    const Json json = onPocl({memory, "write", "1024"});
    EXPECT_EQ(verdictIn(json), "yes measured");
    EXPECT_EQ(answerIn(json)["copied_bytes"], 0);
    EXPECT_THAT(rulesIn(json), IsEmpty());
  }
  EXPECT_THAT(bufscope({"report", session()}).out,
              HasSubstr("Zero-copy: yes for the one buffer that the host shares (measured)."));
}

TEST_F(ZeroCopy, ComesFromTheTableAsInferredWithoutTheProbe) {
  const Json json = onPocl({"alloc", "upload", "1024"}, {"--no-probe"});
  EXPECT_EQ(verdictIn(json), "yes inferred");
  EXPECT_THAT(answerIn(json)["reason"].get<std::string>(), HasSubstr("not probed"));
  EXPECT_THAT(rulesIn(json), IsEmpty());
}

TEST_F(ZeroCopy, IsUnknownForAnUnknownDriverWithoutTheProbe) {
  const Json json = onStandIn("pinned", {"alloc", "write", "1024"}, {"--no-probe"});
  EXPECT_EQ(verdictIn(json), "unknown none");
  EXPECT_THAT(rulesIn(json), IsEmpty());
}

TEST_F(ZeroCopy, CopiesAreTheSameWhetherTheProbeComesFirstOrLast) {
  const Environment fresh =
      pocl() + Environment{{"STAND_IN_MAPS", "pinned"}, {"XDG_CACHE_HOME", path("cache")}};
  for (int run = 0; run < 2; ++run) {
    ASSERT_EQ(
        record({testProgram("frames_on_copying"), "alloc", "invalidate", "1024"}, fresh).status, 0);
    const Json json = report();
    EXPECT_EQ(verdictIn(json), "no measured");
    EXPECT_EQ(answerIn(json)["copied_bytes"], 10 * kMebibyte);
    EXPECT_EQ(json["totals"]["copied_bytes"], 10 * kMebibyte);
    EXPECT_THAT(rulesIn(json), UnorderedElementsAre("shadow-copy"));
    EXPECT_THAT(findingIn(json, "shadow-copy")["message"].get<std::string>(), HasSubstr("10 MiB"));
    EXPECT_THAT(findingIn(json, "shadow-copy")["fix"].get<std::string>(),
                HasSubstr("CL_MEM_USE_HOST_PTR"));
    EXPECT_THAT(exported(), HasSubstr("copy-to-device"));
  }
}

TEST_F(ZeroCopy, TrivialCopiesGetAVerdictButNoNote) {
  const Json json = onStandIn("pinned", {"ragged", "write", "16"});
  EXPECT_EQ(verdictIn(json), "no measured");
  EXPECT_THAT(rulesIn(json), IsEmpty());
}

TEST_F(ZeroCopy, AlignmentIsNamedWhereItAloneIsTheCause) {
  const Json ragged = onStandIn("pinned", {"ragged", "invalidate", "1024"});
  EXPECT_THAT(rulesIn(ragged), UnorderedElementsAre("misaligned-host-pointer"));
  EXPECT_THAT(findingIn(ragged, "misaligned-host-pointer")["message"].get<std::string>(),
              HasSubstr("16 bytes past a multiple of 64"));
  const Json aligned = onStandIn("pinned", {"array", "invalidate", "1024"});
  EXPECT_EQ(verdictIn(aligned), "yes measured");
  EXPECT_THAT(rulesIn(aligned), IsEmpty());
}

TEST_F(ZeroCopy, WriteMapIsNotedOnlyIfTheHostReplacesItWhole) {
  EXPECT_THAT(rulesIn(onStandIn("pinned", {"alloc", "write", "1024"})),
              UnorderedElementsAre("shadow-copy", "map-copies-unused-data"));
  EXPECT_THAT(rulesIn(onStandIn("pinned", {"alloc", "patch", "1024"})),
              UnorderedElementsAre("shadow-copy"));
}

TEST_F(ZeroCopy, PointerThatMovesIsNotedAndItsOldMemoryIsNeverBlamed) {
  const Json json = onStandIn("heap", {"alloc", "invalidate", "16"});
  EXPECT_THAT(rulesIn(json), UnorderedElementsAre("map-pointer-moved"));
  EXPECT_EQ(json["buffers"][0]["map_pointer_stable"], false);
}

TEST_F(ZeroCopy, UploadsAreNotedOnlyIfTheyAreLarge) {
  const Json json = onPocl({"alloc", "upload", "1024"});
  EXPECT_THAT(rulesIn(json), Contains("avoidable-copy"));
  EXPECT_THAT(findingIn(json, "avoidable-copy")["message"].get<std::string>(),
              HasSubstr("10 times"));
  EXPECT_THAT(rulesIn(onPocl({"alloc", "upload", "16"})), IsEmpty());
}

TEST_F(ZeroCopy, EmulationsCopiesAreCountedAndShowInADiff) {
  onPocl({"array", "write", "1024"});
  std::filesystem::rename(session(), path("before.bufscope"));
  const Json json = onPocl({"array", "write", "1024"}, {"--emulate", "noncoherent"});
  EXPECT_EQ(verdictIn(json), "no measured");
  EXPECT_EQ(answerIn(json)["copied_bytes"], 21 * kMebibyte);
  EXPECT_THAT(bufscope({"diff", path("before.bufscope"), session()}).out,
              testing::ContainsRegex("shadow copies +0 [a-zA-Z]+ +21 MiB"));
}

}  // namespace
}  // namespace bufscope::test
