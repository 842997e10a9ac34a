// What findings say, beyond their rule and line.
#include "tests/support/product.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Story : public ProductTest {
 protected:
  Json findingOf(const std::string& program, const std::string& scenario, const std::string& rule,
                 const Environment& driver = pocl()) {
    record({testProgram("case_" + program), scenario}, driver);
    const Json json = report();
    for (const Json& finding : json["findings"])
      if (finding["rule"] == rule) return finding;
    throw std::runtime_error("no " + rule + " in " + json["findings"].dump());
  }

  static std::string placeOf(const std::string& program, const std::string& text) {
    const std::string file = program + ".c";
    return file + ":" +
           std::to_string(lineWith(BUFSCOPE_SOURCE_DIR "/tests/cases/programs/" + file, text));
  }
};

TEST_F(Story, ExtraReleasesAreTracedToTheEventsThatHoldTheBuffer) {
  NEEDS(isAvailable(rusticl()), "Rusticl");
  const Json release =
      findingOf("references", "releases_to_hide_leaked_events", "over-release", rusticl());
  const std::string leak = placeOf("references", "&done);  // expect: event-leak");
  EXPECT_THAT(release["message"].get<std::string>(),
              AllOf(HasSubstr("'samples'"), HasSubstr("19 unreleased events from " + leak),
                    HasSubstr("16 KiB"), HasSubstr("hide that leak"),
                    HasSubstr("will crash on other drivers")));
  EXPECT_THAT(release["fix"].get<std::string>(),
              HasSubstr("clReleaseEvent on each event from " + leak));
}

TEST_F(Story, AnEventLeakNamesTheMemoryThatItPins) {
  const Json leak = findingOf("leaks", "event_variable_is_reused", "event-leak");
  EXPECT_EQ(leak["count"], 29);
  EXPECT_EQ(leak["evidence"], "observed");
  // PoCL's events hold nothing, so the message must not say that they did in this run.
  EXPECT_THAT(leak["message"].get<std::string>(),
              HasSubstr("On some drivers they also keep 'samples' (16 KiB) alive"));
}

TEST_F(Story, ABufferLeakGivesItsBytes) {
  const Json leak = findingOf("leaks", "buffer_for_each_frame", "buffer-leak");
  EXPECT_EQ(leak["buffers"].size(), 16);
  EXPECT_THAT(leak["message"].get<std::string>(),
              AllOf(HasSubstr("'scratch'"), HasSubstr("256 KiB")));
}

TEST_F(Story, ALeakInAKilledProgramIsOnlyInferred) {
  EXPECT_EQ(findingOf("leaks", "piling_up_when_killed", "event-leak")["evidence"], "inferred");
}

TEST_F(Story, TheFailureThatAMistakeCausesIsPartOfItsFinding) {
  const Json unmap = findingOf("maps", "unmapped_twice", "bad-unmap");
  EXPECT_THAT(unmap["related"].dump(),
              AllOf(HasSubstr("first unmapped here"), HasSubstr("CL_INVALID_VALUE")));
}

TEST_F(Story, AFailedTransferSaysWhichBytesAreMissing) {
  EXPECT_THAT(
      findingOf("failures", "write_past_the_end", "failed-call")["message"].get<std::string>(),
      AllOf(HasSubstr("CL_INVALID_VALUE"), HasSubstr("bytes 8 to 16391"),
            HasSubstr("16,384 bytes")));
}

}  // namespace
}  // namespace bufscope::test
