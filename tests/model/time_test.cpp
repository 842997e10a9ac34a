#include <gmock/gmock.h>

#include <fstream>
#include <numeric>

#include "capture/posix/files.h"
#include "model/database/schema.h"
#include "model/query/time_reader.h"
#include "model/store/time_writer.h"
#include "model/track/device_events.h"
#include "tests/model/timed_script.h"

namespace bufscope::test {
namespace {

using wire::Field;
using wire::Kind;

/// Each record takes a little time of its own.
auto about(double milliseconds) {
  const auto time = static_cast<Time>(milliseconds * kMs);
  return testing::AllOf(testing::Ge(time - kMs / 20), testing::Le(time + kMs / 20));
}

std::filesystem::path emptyFile(const std::filesystem::path& path) {
  std::ofstream(path).close();
  return path;
}

class Times : public testing::Test {
 protected:
  Times() {
    database_.execute("BEGIN");
    schema::create(database_);
  }

  void commit() { writer_.flush(script_.stacks(), false, false); }
  void finish() {
    script_.finish();
    writer_.flush(script_.stacks(), false, true);
  }

  /// 10 ms of kernel, 2 of copying and 3 on the host.
  void runFrames(int count, bool marked = false) {
    for (int frame = 0; frame < count; ++frame) {
      if (marked) script_.record(Kind::FrameMark);
      script_.site = 1;
      script_.launch(lane_, blur_, frame_, 10 * kMs);
      script_.site = 2;
      script_.read(lane_, frame_, 2 * kMs);
      script_.pass(3 * kMs);
    }
  }

  /// The parts of a frame whose map takes 2 ms, if the probe's result comes after the program.
  TimeParts mapsWith(wire::AliasExperiment experiment) {
    script_.site = 1;
    for (int frame = 0; frame < 6; ++frame) script_.mapAndUnmap(lane_, frame_, 2 * kMs);
    commit();
    experiment.flags = wire::kCopyHostPointer;
    experiment.bytes = 64;
    const wire::ProbeRecord result({.aliasing = {experiment}});
    const wire::Record record = result.at(0);
    Fields fields;
    for (std::size_t i = 0; i < record.fields.size(); ++i)
      fields.emplace_back(record.fields[i], record.values[i]);
    script_.record(Kind::ProcessEnd);
    script_.record(Kind::Probe, fields);
    finish();
    return reader_.frames().at(2).split;
  }

  posix::TemporaryDirectory scratch_;
  Database database_{emptyFile(scratch_.path() / "times"), Database::Mode::Write};
  TimelineWriter labels_{database_, false};
  TimeWriter writer_{database_, labels_};
  TimeReader reader_{database_};
  TimedScript script_{&writer_, &writer_.sweep()};
  TimedScript::Lane lane_ = script_.lane();
  std::uint64_t blur_ = script_.kernel("blur");
  std::uint64_t frame_ = script_.buffer();
};

TEST_F(Times, ASlowReadIsShownToBeASlowKernel) {
  runFrames(1);
  finish();
  const WaitTimes site = reader_.waitSites().at(0);
  EXPECT_EQ(site.function, "clEnqueueReadBuffer");
  EXPECT_EQ(site.behind, "blur");
  EXPECT_THAT(site.earlier, about(10));
  EXPECT_THAT(site.own(), about(2));
  const auto call = database_.value<CallId>("SELECT call FROM waits");
  EXPECT_EQ(reader_.wait(call.value_or(CallId{})).value_or(WaitTimes()).earlier, site.earlier);
}

TEST_F(Times, AKernelOnAnotherQueueIsNotWaitedFor) {
  TimedScript::Lane other = script_.lane();
  script_.launch(other, blur_, script_.buffer(), kMs);
  script_.read(lane_, frame_, 2 * kMs);
  finish();
  EXPECT_EQ(reader_.waitSites().at(0).earlier, 0);
}

TEST_F(Times, FramesComeFromTheRepeatingWaitAndAddUp) {
  runFrames(500);  // More than one batch.
  commit();
  runFrames(3);
  finish();
  EXPECT_EQ(reader_.frameSummary().value_or(FrameSummary()).function, "clEnqueueReadBuffer");
  const std::vector<FrameTimes> frames = reader_.frames();
  ASSERT_EQ(frames.size(), 502);
  for (const auto& [start, duration, split] : frames) {
    ASSERT_EQ(std::accumulate(split.parts.begin(), split.parts.end(), Time{0}), duration);
    ASSERT_THAT(split[TimePart::Kernels], about(10));
    ASSERT_THAT(split[TimePart::Copies], about(2));
    ASSERT_THAT(split[TimePart::Host], about(3));
  }
}

TEST_F(Times, MarksThatComeLateReplaceTheWait) {
  runFrames(10);
  commit();
  runFrames(4, true);
  finish();
  const FrameSummary frames = reader_.frameSummary().value_or(FrameSummary());
  EXPECT_TRUE(frames.fromMarks);
  EXPECT_EQ(frames.count, 3);
  EXPECT_THAT(frames.median, about(15));
}

TEST_F(Times, AFewWaitsMakeNoFrames) {
  runFrames(3);
  finish();
  EXPECT_FALSE(reader_.frameSummary());
}

TEST_F(Times, WithoutDeviceTimesNothingIsGuessed) {
  script_.givesTimes = false;
  runFrames(6);
  finish();
  const TimeParts split = reader_.frames().at(0).split;
  EXPECT_EQ(split[TimePart::Kernels], 0);
  EXPECT_THAT(split[TimePart::Untimed], about(12));
  const WaitTimes site = reader_.waitSites().at(0);
  EXPECT_EQ(site.unsplit, site.duration);
}

TEST_F(Times, ChecksumsAndOverlapAreToldApartFromHostWork) {
  script_.record(Kind::FrameMark);
  const std::uint64_t since = script_.clock();
  script_.pass(kMs);
  script_.record(Kind::Fact, {{Field::Type, number(wire::FactKind::OwnTime)},
                              {Field::Since, since},
                              {Field::Until, script_.clock()}});
  script_.launch(lane_, blur_, frame_, 10 * kMs);
  script_.pass(4 * kMs);
  script_.drain(lane_);
  script_.record(Kind::FrameMark);
  finish();
  const TimeParts split = reader_.frames().at(0).split;
  EXPECT_THAT(split[TimePart::Checks], about(1));
  EXPECT_THAT(split[TimePart::Host], about(0));
  EXPECT_THAT(split.overlapped, about(4));
}

TEST_F(Times, AHostThatAnEnqueueHoldsUpIsNotBusyBesideTheDevice) {
  script_.record(Kind::FrameMark);
  script_.launch(lane_, blur_, frame_, 10 * kMs);
  script_.read(lane_, frame_, kMs, TimedScript::Blocks::AllTheSame);
  script_.drain(lane_);
  script_.record(Kind::FrameMark);
  finish();
  EXPECT_THAT(reader_.frames().at(0).split.overlapped, about(0));
}

TEST_F(Times, AnObservedRequestIsCacheWork) {
  script_.record(Kind::FrameMark);
  const Time start = script_.tracker().now();
  script_.pass(3 * kMs);
  writer_.sweep().onCacheRequest({.when = {start, start + kMs}});
  script_.record(Kind::FrameMark);
  finish();
  const TimeParts split = reader_.frames().at(0).split;
  EXPECT_EQ(split[TimePart::Cache], kMs);
  EXPECT_THAT(split[TimePart::Host], about(2));
  EXPECT_EQ(split.overlapped, 0);
}

TEST_F(Times, AMapIsACopyOnceTheProbeSaysSo) {
  const TimeParts split = mapsWith({.memory = wire::MapMemory::Reserved});
  EXPECT_THAT(split[TimePart::Copies], about(2));
  EXPECT_THAT(split[TimePart::OtherCommands], about(0));
}

TEST_F(Times, AMapIsCacheWorkWhereCachesGoStale) {
  EXPECT_THAT(
      mapsWith({.memory = wire::MapMemory::Aliased, .neededEviction = true})[TimePart::Cache],
      about(2));
}

TEST_F(Times, AMapOfUnknownMemoryIsNeither) {
  EXPECT_THAT(mapsWith({})[TimePart::OtherCommands], about(2));
}

}  // namespace
}  // namespace bufscope::test
