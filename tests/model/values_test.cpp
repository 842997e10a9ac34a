// Regions, device clocks, stored tracks and wording.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <set>

#include "capture/posix/files.h"
#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/database/schema.h"
#include "model/query/session.h"
#include "model/store/track_store.h"
#include "model/track/device_clock.h"
#include "model/track/region.h"

namespace bufscope {
namespace {

TEST(ProgramName, LiesBehindLaunchersAndInterpreters) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> commands{
      {{}, ""},
      {{"./3dscan", "env"}, "3dscan"},
      {{"env"}, "env"},
      {{"/usr/bin/env", "-u", "HOME", "-i", "PATH=/a/b", "bin/a=b", "x"}, "a=b"},
      {{"sudo", "-u", "pi", "taskset", "-c", "0-3", "nice", "-n", "5", "3dscan"}, "3dscan"},
      {{"timeout", "-s", "INT", "1.5m", "taskset", "0xf", "./app"}, "app"},
      {{"env", "A=1", "python3.13t", "-u", "-W", "error", "src/app.py", "-c"}, "app.py"},
      {{"python3", "-m", "camera.main"}, "camera.main"},
      {{"python3", "-c", "import app"}, "python3"},
      {{"python_host", "app.py"}, "python_host"},
      {{"sh", "-c", "cd a && ./b"}, "sh"},
      {{"bash", "-e", "run.sh"}, "run.sh"}};
  for (const auto& [command, name] : commands) EXPECT_EQ(programName(command), name);
}

TEST(Region, OverlapAgreesWithListingEveryByte) {
  std::mt19937 random(1);
  const auto make = [&random] {
    Region region{random() % 60, 1 + random() % 5, 1 + random() % 4};
    region.rowPitch = region.rowBytes + random() % 6;
    region.slices = 1 + random() % 3;
    region.slicePitch = region.rowPitch * (region.rows + random() % 2);
    return region;
  };
  const auto bytesOf = [](const Region& region) {
    std::set<std::uint64_t> bytes;
    for (std::uint64_t i = 0; i < region.bytes(); ++i)
      bytes.insert(region.offset + i % region.rowBytes +
                   i / region.rowBytes % region.rows * region.rowPitch +
                   i / region.rowBytes / region.rows * region.slicePitch);
    return bytes;
  };
  for (int round = 0; round < 3000; ++round) {
    const Region first = make();
    const Region second = make();
    const auto others = bytesOf(second);
    const bool shared =
        std::ranges::any_of(bytesOf(first), [&](auto byte) { return others.contains(byte); });
    ASSERT_EQ(overlap(first, second), shared) << "round " << round;
  }
}

TEST(DeviceClock, LearnsTheOffsetOfAWallClockThatDrifts) {
  std::mt19937 random(2);
  DeviceClock clock;
  for (Time now = 1'000'000; now < 3'000'000'000; now += 10'000'000) {
    const Time queued = now + 1000 + static_cast<Time>(random() % 3000);
    const std::uint64_t onDevice = 1'700'000'000'000'000'000 + queued + queued / 20'000;
    const auto interval =
        clock.toHost({onDevice, 200'000, 500'000, {now, now + 5000}, now + 2'000'000});
    ASSERT_TRUE(interval);
    EXPECT_NEAR(interval->start, queued + 200'000, 5000);
    EXPECT_EQ(interval->end - interval->start, 500'000);
  }
}

TEST(DeviceClock, RefusesPlaceholdersAndImpossibleDurations) {
  DeviceClock clock;
  EXPECT_FALSE(clock.toHost({0, 2, 1, {100, 200}, 9000}));
  EXPECT_FALSE(clock.toHost({5'000'000, 0, 9'000'000, {100, 200}, 1'000'000}));
}

class StoredTrack : public testing::Test {
 protected:
  static constexpr TrackId kTrack{TrackKind::BufferUses, 7};
  static constexpr TrackId kLevels{TrackKind::LiveEvents};

  StoredTrack() {
    const std::ofstream created(file);
    Database database(file, Database::Mode::Write);
    database.execute("BEGIN");
    schema::create(database);
    TrackStore store(database);
    Time now = 0;
    for (std::uint64_t i = 1; i <= 70'000; ++i) {
      now += static_cast<Time>(random() % 500 == 0 ? random() % 1'000'000 : 1 + random() % 100);
      const SpanKind kind = i == 40'000 ? SpanKind::ErrorMark : SpanKind::KernelRead;
      all.push_back({now, now + static_cast<Time>(random() % 300), kind, false, LabelId{1},
                     StackId{2}, CallId{i}, -5});
      store.add(kTrack, all.back());
      store.add(kLevels, {.start = now, .end = now, .value = static_cast<std::int64_t>(i)});
      // Twice, so that the track leaves memory and is read back.
      for (int twice = 0; i % 9973 == 0 && twice < 2; ++twice) store.flush();
    }
    store.flush();
    database.execute("COMMIT");
  }

  std::mt19937 random{3};
  posix::TemporaryDirectory directory;
  std::filesystem::path file = directory.path() / "tracks.bufscope";
  std::vector<Span> all;
};

TEST_F(StoredTrack, GivesJustTheSpansOfAnyWindow) {
  Session session(file);
  for (int round = 0; round < 30; ++round) {
    const auto from = static_cast<Time>(random() % all.back().end);
    const Time to = from + static_cast<Time>(random() % 2'000'000);
    std::vector<Span> expected;
    std::ranges::copy_if(all, std::back_inserter(expected),
                         [=](const Span& span) { return span.end >= from && span.start <= to; });
    ASSERT_EQ(session.spans(kTrack, from, to, 0), expected);

    const auto before =
        std::ranges::count_if(all, [=](const Span& span) { return span.start < from; });
    EXPECT_EQ(session.spans(kLevels, from, to, 0).front().value, before);
  }
}

TEST_F(StoredTrack, ZoomedOutKeepsEveryCountAndTheWorstKind) {
  const Time end = all.back().end + 300;
  const std::vector<Span> folded = Session(file).spans(kTrack, 0, end, end / 500);
  EXPECT_LE(folded.size(), 501);
  std::uint64_t count = 0;
  for (const Span& span : folded) count += span.count;
  EXPECT_EQ(count, all.size());
  EXPECT_EQ(std::ranges::max(folded, {}, &Span::kind).call, CallId{40'000});
}

TEST(Wording, RoundsAndNames) {
  EXPECT_EQ(bytesText(1), "1 byte");
  EXPECT_EQ(bytesText(1536), "1.5 KiB");
  EXPECT_EQ(bytesText((1 << 20) - 1), "1 MiB");
  EXPECT_EQ(durationText(999'990), "1.0 ms");
  EXPECT_EQ(countText(1'234'567), "1,234,567");
  EXPECT_EQ(statusText(-38), "CL_INVALID_MEM_OBJECT");
  EXPECT_EQ(statusText(-54), "CL_INVALID_WORK_GROUP_SIZE");
  EXPECT_EQ(statusText(-19), "CL_KERNEL_ARG_INFO_NOT_AVAILABLE");
  EXPECT_THAT(flagNames(0x9 | 1 << 29),
              testing::ElementsAre("READ_WRITE", "USE_HOST_PTR", "BIT_29"));
}

}  // namespace
}  // namespace bufscope
