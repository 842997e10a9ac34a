#include <fcntl.h>

#include <random>

#include "model/database/sqlite.h"
#include "model/session/analysis.h"
#include "model/session/open.h"
#include "model/stream/frames.h"
#include "tests/verdicts/verdict_test.h"

namespace bufscope::test {
namespace {

using ChangedSession = VerdictTest;

TEST_F(ChangedSession, IsAnalysedAfresh) {
  record({kPrograms, "mistake"});
  const std::string whole = readFile(session());
  for (const char* change :
       {"DELETE FROM findings", "UPDATE findings SET severity = 'note'",
        "DELETE FROM findings; DELETE FROM checksums", "UPDATE commands SET start = 0"}) {
    writeFile(session(), whole);
    Database(session(), Database::Mode::Write).execute(change);
    const Outcome outcome = bufscope({"report", session()});
    EXPECT_EQ(outcome.status, 1) << change;
    EXPECT_THAT(outcome.out, HasSubstr("has been changed")) << change;
  }
}

TEST_F(ChangedSession, NoFlippedBitChangesAFinding) {
  record({kPrograms, "mistake"});
  const std::string whole = readFile(session());
  const auto findings = [this] {
    std::string text;
    for (const Finding& each : openSession(session())->findings())
      text +=
          each.rule + each.title + each.message + each.fix + std::to_string(number(each.severity));
    return text;
  };
  const std::string expected = findings();
  const std::size_t row = whole.find("kernel-on-mapped-buffererror");
  ASSERT_NE(row, whole.npos);
  std::mt19937 random(1);
  for (int i = 0; i < 40; ++i) {
    std::string flipped = whole;
    flipped[row - 16 + random() % 300] ^= static_cast<char>(1 << random() % 8);
    writeFile(session(), flipped);
    EXPECT_EQ(findings(), expected);
  }
}

TEST_F(ChangedSession, IsRefusedIfTrimmed) {
  record({testProgram("bench_load"), "findings", "40000"}, pocl(), {"--max-size", "4M"});
  ASSERT_GT(report()["capture"]["detail_from_ns"], 0);
  Database(session(), Database::Mode::Write).execute("DELETE FROM findings");
  const Outcome outcome = bufscope({"report", session()});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("its tables have changed"));
}

using StoppedAnalysis = VerdictTest;

TEST_F(StoppedAnalysis, IsNoPassAndIsFinishedOnOpening) {
  run({kTarget, "record", "-o", path("raw"), "--", kPrograms, "late_mistake"}, pocl());
  const posix::Descriptor raw(open(path("raw").c_str(), O_RDONLY | O_CLOEXEC));
  FrameReader frames(
      [&](void* into, std::size_t size) { return posix::readUpTo(raw.get(), into, size); }, "raw");
  writeFile(session(), "");
  {
    Analysis analysis(session(), std::nullopt, {});
    analysis.setStreamVersion(frames.version());
    analysis.stopWhen([asked = 0]() mutable { return ++asked > 50; });
    while (const auto frame = frames.next()) analysis.add(*frame);
    const Summary summary = analysis.finish();
    EXPECT_LT(summary.calls, 1000);
    EXPECT_TRUE(summary.lacksCalls());
  }
  const Json json = report();
  EXPECT_THAT(faultsIn(json), ElementsAre("kernel-on-mapped-buffer"));
  EXPECT_EQ(json["capture"]["complete"], true);
}

TEST(WorkLimit, RefusesOnceTheTimeIsSpentAndSaysHowToGoOn) {
  using namespace std::chrono_literals;
  WorkLimit limit(10ms, 1s);
  limit.addBytes(1 << 10);
  try {
    for (;;) limit.check(0ns);
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), HasSubstr("its first 1 KiB take more than"));
    EXPECT_THAT(error.what(), HasSubstr(WorkLimit::kOverride));
  }
}

}  // namespace
}  // namespace bufscope::test
