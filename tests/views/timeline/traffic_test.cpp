#include <gmock/gmock.h>

#include <QPainter>
#include <set>

#include "model/store/track_store.h"
#include "tests/views/example_run.h"
#include "tests/views/units.h"
#include "views/details/details.h"
#include "views/summary/summary_text.h"
#include "views/timeline/targets.h"
#include "views/timeline/timeline_painter.h"
#include "views/timeline/traffic.h"

namespace bufscope {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The example leaves this buffer to the device, so only what a test adds is on these tracks.
constexpr TrackId kAccesses{TrackKind::HostAccesses, 2};
constexpr TrackId kCopies{TrackKind::ShadowCopies, 2};

class TrafficTest : public ExampleRun {
 protected:
  void SetUp() override { file_ = record(example(2, true)); }

  void add(TrackId track, const std::vector<Span>& spans) const {
    Database database(file_, Database::Mode::Write);
    TrackStore store(database);
    for (const Span& span : spans) store.add(track, span);
    store.flush();
  }

  std::vector<int> laneHeights() const {
    Session session(file_);
    const Overview overview = loadOverview(session);
    std::vector<int> heights;
    for (const Lane& lane : layOut(overview, allLanes(overview)).between(0, 10'000))
      if (lane.id.kind == LaneKind::Buffer) heights.push_back(lane.height);
    return heights;
  }

  /// Paints the first 100 ms, 1,000 pixels wide, and gives what was drawn for the track.
  std::vector<Target> drawn(TrackId track) {
    Session session(file_);
    overview_ = loadOverview(session);
    QImage image(1250, 1000, QImage::Format_RGB32);
    const TimelineAreas areas = timelineAreas(overview_, image.size());
    const TimeScale scale = areas.scale({0, 100 * kMs});
    const std::vector<Lane> lanes = layOut(overview_, allLanes(overview_)).between(0, 1000);
    data_ = loadLanes(session, overview_, lanes, scale);
    QPainter painter(&image);
    std::vector<Target> targets = paintTimeline(
        painter,
        {lightTheme(), overview_, data_, loadMinimap(session, overview_), areas, scale, lanes});
    std::erase_if(targets, [track](const Target& target) { return target.track != track; });
    return targets;
  }

  std::string tooltip(const Target& target) const {
    return tooltipOf(target, overview_, data_).toStdString();
  }

  std::filesystem::path file_;
  Overview overview_;
  LaneData data_;
};

TEST_F(TrafficTest, OnlyALaneThatHasSomeGrows) {
  const std::vector<int> before = laneHeights();
  add(kAccesses, {{.start = kMs, .end = kMs, .kind = SpanKind::StrayHostRead}});
  std::vector<int> after = laneHeights();
  EXPECT_GT(after.at(1), before.at(1));
  add(kCopies, {{.start = kMs, .end = kMs, .kind = SpanKind::Discard}});
  EXPECT_GT(laneHeights().at(1), after.at(1));
  after.at(1) = before.at(1);
  EXPECT_EQ(after, before);
}

TEST_F(TrafficTest, AnInstantCanBeClickedAndAnIntervalKeepsItsLength) {
  add(kAccesses, {{.start = 10 * kMs, .end = 10 * kMs, .kind = SpanKind::StrayHostRead},
                  {.start = 30 * kMs,
                   .end = 50 * kMs,
                   .kind = SpanKind::StrayHostWrite,
                   .estimated = true,
                   .value = 4096}});
  const std::vector<Target> targets = drawn(kAccesses);
  ASSERT_EQ(targets.size(), 2);
  EXPECT_GE(targets[0].area.width(), kTrafficSymbolSize);
  EXPECT_THAT(tooltip(targets[0]),
              HasSubstr("The host reads it while it is not mapped\nAt 10.000 ms"));
  EXPECT_NEAR(targets[1].area.width(), 200, 1);
  EXPECT_THAT(tooltip(targets[1]), HasSubstr("4 KiB\nThe exact time is unknown"));
  EXPECT_THAT(tooltip(targets[1]), Not(HasSubstr("driver")));

  Session session(file_);
  const Details details =
      loadDetails(session, overview_, {.selection = selectionOf(targets[1])}, {});
  EXPECT_EQ(details.heading, "The host writes it while it is not mapped");
  EXPECT_EQ(details.facts, "smoothDepth_");
}

TEST_F(TrafficTest, ACrowdFoldsIntoOneBlockThatKeepsItsCountAndItsWorstKind) {
  std::vector<Span> copies;
  for (Time at = 0; at < 50 * kMs; at += kMs / 20)
    copies.push_back({.start = at, .end = at + 1000, .kind = SpanKind::CopyToDevice});
  copies[500].kind = SpanKind::Discard;
  add(kCopies, copies);
  const std::vector<Target> targets = drawn(kCopies);
  ASSERT_EQ(targets.size(), 1);
  EXPECT_EQ(targets[0].span->count, copies.size());
  EXPECT_THAT(tooltip(targets[0]), HasSubstr("Contents discarded"));
}

TEST_F(TrafficTest, ARequestedCleanIsToldFromAnInferredOne) {
  constexpr TrackId kCache{TrackKind::CacheMaintenance, 2};
  add(kCache,
      {{.start = kMs, .end = kMs, .kind = SpanKind::CacheClean},
       {.start = 50 * kMs, .end = 50 * kMs, .kind = SpanKind::CacheClean, .estimated = true}});
  const std::vector<Target> targets = drawn(kCache);
  ASSERT_EQ(targets.size(), 2);
  EXPECT_THAT(tooltip(targets[0]), HasSubstr("Cache clean requested"));
  EXPECT_THAT(tooltip(targets[1]), HasSubstr("Inferred"));
  EXPECT_THAT(tooltip(targets[1]), Not(HasSubstr("requested")));
}

TEST_F(TrafficTest, TheCameraHasARowOfItsOwn) {
  constexpr TrackId kCamera{TrackKind::CameraHolds, 2};
  add(kCamera, {{.start = kMs, .end = 30 * kMs, .kind = SpanKind::CameraOwns}});
  const std::vector<Target> targets = drawn(kCamera);
  ASSERT_EQ(targets.size(), 1);
  EXPECT_THAT(tooltip(targets[0]), HasSubstr("The camera owns it"));
}

TEST_F(TrafficTest, SymbolsDifferWithoutColour) {
  for (const Theme* theme : {&lightTheme(), &darkTheme()}) {
    std::set<std::vector<bool>> shapes;
    for (const SpanKind kind :
         {SpanKind::CopyToHost, SpanKind::CopyToDevice, SpanKind::Discard, SpanKind::HostWrite,
          SpanKind::StrayHostRead, SpanKind::StrayHostWrite, SpanKind::CacheClean,
          SpanKind::CacheInvalidate, SpanKind::CacheCleanAndInvalidate}) {
      QImage image(16, 16, QImage::Format_RGB32);
      image.fill(theme->background);
      QPainter painter(&image);
      paintTrafficSymbol(painter, {8, 8}, kind, *theme);
      std::vector<bool> inked(16 * 16);
      for (int i = 0; i < 16 * 16; ++i)
        inked[i] = image.pixelColor(i % 16, i / 16) != theme->background;
      shapes.insert(inked);
    }
    EXPECT_EQ(shapes.size(), 9);
  }
}

TEST(SummaryText, SaysHowTheRunWasChecked) {
  Overview overview;
  EXPECT_EQ(checkedText(overview), "Checked calls only");
  EXPECT_TRUE(remarkLines(overview).isEmpty());

  overview.summary = {.check = "contents", .emulated = true, .handedOverBytes = 1000};
  EXPECT_THAT(remarkLines(overview).value(0).toStdString(), HasSubstr("emulated"));
  for (const auto& [bytes, share] : std::vector<std::pair<int, QString>>{
           {0, "0%"}, {9, "under 1%"}, {400, "40%"}, {999, "99%"}, {1000, "100%"}}) {
    overview.summary.comparedBytes = bytes;
    EXPECT_EQ(checkedText(overview),
              "Checked calls and contents · " + share + " of bytes compared");
  }
}

}  // namespace
}  // namespace bufscope
