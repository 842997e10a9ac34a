#include "model/stream/limits.h"
#include "capture/wire/api.h"
#include "capture/wire/packing.h"
#include "capture/wire/stream_format.h"
#include "model/track/device_clock.h"
#include "tests/damage/damage_test.h"

namespace bufscope::test {
namespace {

using fuzz::Records;
using wire::Field;
using wire::Kind;

class StreamLimit : public DamageTest {
 protected:
  /// Makes session() the sample capture, and then `count` frames of these bytes.
  void appendToSample(const std::string& plain, std::size_t count = 1) const {
    std::string capture = readFile(kSampleCapture);
    const std::string frame = std::string(wire::FramePacker().pack(plain));
    while (count-- > 0) capture += frame;
    writeFile(session(), capture);
  }
  void appendToSample(const Records& records, std::size_t count = 1) const {
    appendToSample(fuzz::plainOf(records), count);
  }
  void expectShownUpToDamage(const std::string& cause) const {
    const Summary summary = openSession(session())->summary();
    EXPECT_EQ(summary.calls, kSampleCalls);
    EXPECT_FALSE(summary.complete);
    EXPECT_THAT(summary.remarks, Contains(HasSubstr(cause)));
  }
};

TEST_F(StreamLimit, AFrameTextOrListThatIsTooLongIsDamage) {
  appendToSample(std::string(wire::kMaxFrameBytes + 1, '\0'));
  expectShownUpToDamage("a frame claims more than 4 MiB");
  writeFile(session(), readFile(kSampleCapture) + std::string(8, '\xff'));
  expectShownUpToDamage("a frame claims more than 4 MiB");
  appendToSample({{.kind = Kind::Tick, .text = std::string(wire::kMaxText + 1, 'x')}});
  expectShownUpToDamage("a record is cut off or too long");
  constexpr std::size_t kFields = wire::kMaxFields + 1;
  appendToSample(
      {{Kind::Tick, 0, std::vector<Field>(kFields), std::vector<std::uint64_t>(kFields)}});
  expectShownUpToDamage("a record is cut off or too long");
}

TEST_F(StreamLimit, ABombIsRefused) {
  appendToSample(Records(60, {.kind = Kind::Tick, .text = std::string(wire::kMaxText, 'x')}), 1000);
  EXPECT_THAT(refusal(), HasSubstr("unpacks to more than 4,096 times its size"));
}

TEST_F(StreamLimit, OutputOfZerosIsWelcomeUpToALimit) {
  const Records zeros(16, {.kind = Kind::Output, .text = std::string(1 << 14, '\0')});
  appendToSample(zeros, 256);
  EXPECT_EQ(openSession(session())->output(0, 1).size(), 1);

  StreamLimits limits;
  const auto flood = [&] {
    for (;;) limits.admit({.kind = Kind::Output, .text = zeros[0].text});
  };
  EXPECT_THAT(refusalOf(flood), HasSubstr("more than 128 MiB of output"));
}

TEST_F(StreamLimit, APollingLoopOnAClockThatStandsStillIsWelcome) {
  Records polls;
  const auto api = static_cast<std::uint16_t>(wire::Api::clGetEventInfo);
  while (polls.size() < 26'000) {
    polls.push_back(
        {Kind::CallBegin, 1, {Field::Event, Field::Query}, {0x5000, 0x11d3}, "", 1, api, 1});
    polls.push_back({Kind::CallEnd, 1, {Field::Value}, {1}, "", 1});
  }
  // It ticks once in each frame of the size that bufscope-target writes.
  for (std::size_t i = 0; i < polls.size(); ++i)
    polls[i].time = 86'400'000'000'000 + (i < 9000 ? 0 : 10'000'000);
  const std::string frame = fuzz::frameOf(polls);
  StreamLimits limits;
  EXPECT_NO_THROW(for (int i = 0; i < 1'000'000; ++i) limits.admitFrame(frame));
}

TEST_F(StreamLimit, CountsAreRefusedByName) {
  Records forks;
  Records devices{{Kind::ProcessStart, 7}};
  for (std::uint32_t i = 10; i < 1020; ++i) {
    forks.push_back({Kind::ProcessStart, i, {Field::Parent}, {i - 1}});
    devices.push_back({Kind::Device, 7, {Field::Device}, {i}});
  }
  appendToSample(forks);
  EXPECT_THAT(refusal(), HasSubstr("forked more than 1,000 deep"));
  appendToSample(devices);
  EXPECT_THAT(refusal(), HasSubstr("more than 512 devices"));
  appendToSample(Records(1000, {Kind::ProcessStart, 7}), 101);
  EXPECT_THAT(refusal(), HasSubstr("more than 100,000 processes"));

  StreamLimits limits;
  const auto threads = [&] {
    for (std::uint32_t i = 1;; ++i) limits.admit({.kind = Kind::Tick, .thread = i});
  };
  EXPECT_THAT(refusalOf(threads), HasSubstr("more than 1,000,000 threads"));
}

TEST_F(StreamLimit, MemoryIsMeasured) {
  StreamLimits limits(8 << 20);
  const auto feed = [&] {
    for (int i = 0; i < 100'000; ++i) limits.admit({.kind = Kind::Tick});
  };
  EXPECT_NO_THROW(feed());
  [[maybe_unused]] const std::string held(32 << 20, 'x');
  EXPECT_THAT(refusalOf(feed), HasSubstr("more than 8 MiB of memory"));
}

TEST_F(StreamLimit, RunningOutOfMemoryIsSaid) {
  Records calls{{Kind::ProcessStart, 7}};
  for (std::uint32_t thread = 0; thread < 300'000; ++thread)
    calls.push_back({.kind = Kind::CallBegin, .process = 7, .thread = thread});
  appendToSample(calls);
  const Outcome outcome =
      run({"sh", "-c", R"(ulimit -v 150000; exec "$0" report "$1")", kBufscope, session()});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("not enough memory|out of memory"));
}

TEST_F(StreamLimit, TimesLeaveRoomForTheirSums) {
  appendToSample({{.kind = Kind::Tick, .time = UINT64_MAX}});
  EXPECT_EQ(openSession(session())->summary().duration, Time{1} << 53);
}

TEST_F(StreamLimit, DeviceTimesMayComeBeforeTheEnqueueReturns) {
  DeviceClock clock;
  ASSERT_TRUE(clock.toHost({1'000'000, 100, 50, {0, 10}, 1000}));
  EXPECT_EQ(clock.toHost({1'005'000, 100, 50, {2000, kOpenEnd}, 9000}).value().start, 5100);
}

TEST_F(StreamLimit, LongStacksAndPathsAreCut) {
  fuzz::OwnedRecord stack{Kind::Stack, 7, {Field::Id}, {1}};
  for (std::uint64_t i = 0; i < 5000; ++i) {
    stack.fields.insert(stack.fields.end(), {Field::Module, Field::Address});
    stack.values.insert(stack.values.end(), {1, i});
  }
  appendToSample({{Kind::ProcessStart, 7},
                  {Kind::Module, 7, {Field::Module}, {1}, std::string(60'000, 'm')},
                  stack,
                  {.kind = Kind::CallBegin, .process = 7, .stack = 1}});
  const auto opened = openSession(session());
  const Stack& kept = opened->stack(opened->unfinishedCalls().at(0).stack);
  ASSERT_EQ(kept.frames.size(), 256);
  EXPECT_EQ(kept.frames[0].module.size(), 4096);
}

}  // namespace
}  // namespace bufscope::test
