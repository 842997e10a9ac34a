#include <gmock/gmock.h>

#include "model/query/ruler_ticks.h"
#include "tests/views/units.h"
#include "views/timeline/lane_layout.h"

namespace bufscope {
namespace {

using testing::ElementsAre;

constexpr Time kDay = 86'400'000 * kMs;

std::vector<std::string> labelsOf(const RulerTicks& ruler) {
  std::vector<std::string> labels;
  labels.reserve(ruler.ticks.size());
  for (const Tick& tick : ruler.ticks) labels.push_back(tick.label);
  return labels;
}

TEST(TimeScale, TellsNanosecondsApartAfterAYear) {
  const TimeScale scale{{365 * kDay, 365 * kDay + 100}, 250, 1000};
  EXPECT_DOUBLE_EQ(scale.x(365 * kDay + 1), 260);
  EXPECT_EQ(scale.timeAt(260), 365 * kDay + 1);
}

TEST(TimeScale, PutsFarTimesJustOutside) {
  const TimeScale scale{{kDay, kDay + 100}, 0, 1000};
  EXPECT_THAT(scale.x(kOpenEnd), testing::AllOf(testing::Gt(1000), testing::Lt(1100)));
  EXPECT_THAT(scale.x(-kOpenEnd), testing::AllOf(testing::Lt(0), testing::Gt(-100)));
}

TEST(TimeRange, ZoomKeepsTheAnchorStill) {
  EXPECT_EQ((TimeRange{1000, 5000}.scaled(0.5, 2000)), (TimeRange{1500, 3500}));
}

TEST(TimeRange, ZoomStopsAtTheShortestRangeWithoutDrifting) {
  const TimeRange deepest{1000, 1000 + TimeRange::kShortest};
  EXPECT_EQ(deepest.scaled(0.5, 1010), deepest);
}

TEST(TimeRange, IsMovedBeforeItIsShortened) {
  const TimeRange bounds{0, 1000};
  EXPECT_EQ((TimeRange{-100, 200}.keptWithin(bounds)), (TimeRange{0, 300}));
  EXPECT_EQ((TimeRange{900, 1200}.keptWithin(bounds)), (TimeRange{700, 1000}));
  EXPECT_EQ((TimeRange{-500, 5000}.keptWithin(bounds)), bounds);
}

TEST(RulerTicks, UseOneUnit) {
  EXPECT_THAT(labelsOf(rulerTicks({{0, 1600 * kMs}, 0, 400}, 100)),
              ElementsAre("0.0 s", "0.5 s", "1.0 s", "1.5 s"));
  EXPECT_THAT(labelsOf(rulerTicks({{1495 * kMs, 1525 * kMs}, 0, 300}, 100)),
              ElementsAre("1,500 ms", "1,510 ms", "1,520 ms"));
}

TEST(RulerTicks, CountFromABaseAtDeepZoom) {
  const RulerTicks ruler = rulerTicks({{1'500'215'000, 1'500'265'000}, 0, 300}, 100);
  EXPECT_EQ(ruler.base, "1.5002 s");
  EXPECT_THAT(labelsOf(ruler), ElementsAre("+20 µs", "+40 µs", "+60 µs"));
}

TEST(RulerTicks, KeepTheirDistanceAtEveryZoom) {
  for (Time length = TimeRange::kShortest; length < 400 * kDay; length += length / 3) {
    const TimeScale scale{{length * 7, length * 8}, 0, 1000};
    const RulerTicks ruler = rulerTicks(scale, 90);
    ASSERT_GE(ruler.ticks.size(), 4U) << length;
    EXPECT_GE(scale.x(ruler.ticks[1].time) - scale.x(ruler.ticks[0].time), 85) << length;
    EXPECT_THAT(std::to_string(ruler.step), testing::MatchesRegex("[125]0*"));
  }
}

TEST(LaneLayout, MakesOnlyTheLanesAskedFor) {
  LaneLayout layout;
  layout.append({.id = {LaneKind::Thread, 0}, .height = 30});
  for (std::size_t i = 0; i < 100'000; ++i)
    layout.append({.id = {LaneKind::Buffer, i}, .height = i == 7 ? 100 : 70});
  EXPECT_EQ(layout.height(), 30 + 100'000 * 70 + 30);

  const Lane far = *layout.find({LaneKind::Buffer, 90'000});
  EXPECT_EQ(far.top, 60 + 90'000 * 70);
  const std::vector<Lane> lanes = layout.between(far.top, far.top + 141);
  ASSERT_EQ(lanes.size(), 3U);
  EXPECT_EQ(lanes.front().id, far.id);

  EXPECT_EQ(layout.between(29, 31).size(), 2U);
  EXPECT_TRUE(layout.between(layout.height(), layout.height() + 500).empty());
  EXPECT_FALSE(layout.find({LaneKind::Queue, 0}));
}

}  // namespace
}  // namespace bufscope
