#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "model/database/job_queue.h"
#include "model/database/span_codec.h"
#include "model/database/sqlite.h"

namespace bufscope::test {
namespace {

/// From a few sites, with numbers of every width.
std::vector<Span> randomSpans(std::mt19937_64& random) {
  const auto any = [&](unsigned mostBits) {
    return random() >> (64 - mostBits) >> random() % mostBits;
  };
  const std::uint64_t sites = 1 + random() % 300;
  std::vector<Span> spans(1 + random() % kChunkSpans);
  for (Span& span : spans) {
    const std::uint64_t site = random() % sites;
    span.kind = static_cast<SpanKind>(site % (number(SpanKind::ErrorMark) + 1));
    span.estimated = site % 3 == 0;
    span.label = static_cast<LabelId>(site * 0x01010101);
    span.stack = static_cast<StackId>(site);
    span.call = static_cast<CallId>(any(64));
    span.start = static_cast<Time>(any(61));
    span.end = span.start + static_cast<Time>(any(61));
    span.value = random() % 2 == 0 ? INT64_MIN : static_cast<std::int64_t>(any(64));
    span.count = random() % 4 == 0 ? 2 + any(40) : 1;
    span.peak = span.count > 1                 ? static_cast<std::int64_t>(any(64))
                : span.kind == SpanKind::Level ? span.value
                                               : 0;
  }
  return spans;
}

std::string encoded(const std::vector<Span>& spans) {
  SpanEncoder encoder;
  for (const Span& span : spans) encoder.add(span);
  return encoder.stored();
}

TEST(SpanCodec, GivesBackAnySpans) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    const std::vector<Span> spans = randomSpans(random);
    ASSERT_EQ(decodeChunk(encoded(spans)), spans) << round;
  }
}

TEST(SpanCodec, SpendsOnALoopLittleMoreThanItsTimes) {
  std::vector<Span> spans;
  spans.reserve(kChunkSpans);
  for (std::uint32_t i = 0; i < kChunkSpans; ++i)
    spans.push_back({Time{200} * i, Time{200} * i + 100, SpanKind::Call, false, LabelId{i % 4},
                     StackId{i % 4}, CallId{i}});
  EXPECT_LT(encoded(spans).size(), 2.1 * kChunkSpans);
}

TEST(SpanCodec, RefusesWhatIsCutAndSurvivesWhatIsChanged) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 300; ++round) {
    std::string bytes = encoded(randomSpans(random));
    EXPECT_THROW(decodeChunk(bytes.substr(0, random() % bytes.size())), Damaged);
    bytes[1 + random() % (bytes.size() - 1)] = static_cast<char>(random());
    try {
      for (const Span& span : decodeChunk(bytes)) ASSERT_LE(span.start, span.end);
    } catch (const Damaged&) {
      continue;
    }
  }
}

TEST(JobQueue, RunsJobsInOrderOnWhicheverThread) {
  constexpr int kJobs = 200'000;
  std::vector<int> ran;
  JobQueue jobs;
  for (int i = 0; i < kJobs; ++i) {
    jobs.post([&ran, i] { ran.push_back(i); });
    if (i % 70'001 != 0) continue;
    jobs.finish();
    ASSERT_EQ(ran.size(), i + 1);
  }
  jobs.finish();
  std::vector<int> expected(kJobs);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(ran, expected);
}

TEST(JobQueue, TellsOfAFailureEachTimeAndDropsWhatFollowsIt) {
  const auto held = std::make_shared<int>(0);
  {
    JobQueue jobs;
    jobs.post([] { throw Error("full"); });
    EXPECT_THROW(
        {
          for (int i = 0; i < 1'000'000; ++i) jobs.post([held] { ++*held; });
          jobs.finish();
        },
        Error);
    EXPECT_THROW(jobs.finish(), Error);
  }
  EXPECT_EQ(*held, 0);
  EXPECT_EQ(held.use_count(), 1);
}

}  // namespace
}  // namespace bufscope::test
