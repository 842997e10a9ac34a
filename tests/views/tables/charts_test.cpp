#include <gmock/gmock.h>

#include <QAreaSeries>
#include <QChartView>
#include <QLineSeries>
#include <QTest>
#include <algorithm>

#include "model/database/inspection.h"
#include "model/database/sqlite.h"
#include "model/store/track_store.h"
#include "tests/views/tables/tabs_fixture.h"
#include "views/charts/bar_chart.h"
#include "views/charts/level_chart.h"

namespace bufscope {
namespace {

using testing::HasSubstr;

TEST_F(TabsTest, MemoryKeepsABriefPeakAndSetsTheRange) {
  constexpr std::int64_t kPeak = std::int64_t{1} << 30;
  const auto file = record(example(10));
  const Time duration = Session(file).summary().duration;
  {
    Database database(file, Database::Mode::Write);
    database.run("DELETE FROM span_chunks WHERE track >> 32 = ?", TrackKind::LiveBytes);
    TrackStore store(database);
    for (Time i = 0; i < 20'000; ++i) {
      const std::int64_t value = i == 12'345 ? kPeak : 1024;
      store.add({TrackKind::LiveBytes}, {.start = i, .end = i, .value = value, .peak = value});
    }
    store.flush();
    schema::storeChecksums(database);
  }
  open(file);
  clickTab("Memory");
  LevelChart& chart = *shown<LevelChart>().at(0);
  EXPECT_EQ(chart.accessibleDescription(), "at most 1 GiB, 1 KiB at the end");
  const QChart& drawn = *chart.findChild<QChartView*>()->chart();
  EXPECT_NEAR(drawn.plotArea().left(), chart.plotArea().left(), 1);
  EXPECT_NEAR(drawn.plotArea().right(), chart.plotArea().right(), 1);
  const QList<QPointF> outline =
      qobject_cast<QAreaSeries*>(drawn.series().at(0))->upperSeries()->points();
  EXPECT_LT(outline.size(), 100);
  EXPECT_TRUE(std::ranges::any_of(outline, [](QPointF point) { return point.y() == kPeak; }));

  const QRect area = chart.plotArea().toRect();
  drag(chart, area.center(), area.topLeft() + QPoint(area.width() / 4, 5));
  const TimeRange dragged = document_.range();
  const auto run = static_cast<double>(TimeRange::ofRun(duration).length());
  EXPECT_NEAR(static_cast<double>(dragged.from) / run, 0.25, 0.01);
  EXPECT_NEAR(static_cast<double>(dragged.to) / run, 0.5, 0.01);
  press(chart, Qt::Key_Right);
  EXPECT_EQ(document_.range(), dragged.shifted(dragged.length() / 2));
}

TEST_F(TabsTest, TheWorstOfManyFramesIsOneClickAway) {
  const auto file = record(example(10));
  alter(file,
        "DELETE FROM frames;"
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) "
        "INSERT INTO frames(start, duration, kernels, host) SELECT i * 2000, 100, 75, 25 FROM n;"
        "UPDATE frames SET duration = 2000, idle = 1900 WHERE start = 3210 * 2000");
  open(file);
  clickTab("Frame time");
  EXPECT_THAT(
      words(),
      HasSubstr("5,000 frames, median 100 ns, longest 2.0 µs, each assumed to end with the cl"));
  EXPECT_THAT(words(), HasSubstr("kernels 75%, host work 25%"));
  BarChart& chart = *shown<BarChart>().at(0);
  ASSERT_EQ(chart.barCount(), 157U);
  const TimeRange worst = TimeRange{3210 * Time{2000}, 3211 * Time{2000}}.padded(0.05);

  QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.slotOf(100).center().toPoint());
  EXPECT_EQ(document_.range(), worst);
  EXPECT_THAT(chart.accessibleDescription().toStdString(),
              HasSubstr("Frame 3,210, the longest of 3,201 to 3,232, took 2.0 µs: idle 95%"));
  press(chart, Qt::Key_Right);
  press(chart, Qt::Key_Return);
  EXPECT_TRUE(document_.range().contains(3233 * Time{2000}));
  press(chart, Qt::Key_Up);
  press(chart, Qt::Key_Return);
  EXPECT_EQ(document_.range(), worst);

  clickControl();
  clickRow(0);
  const std::optional<Span>& wait = document_.selection().span;
  ASSERT_TRUE(wait);
  EXPECT_EQ(wait->kind, SpanKind::WaitingCall);
  EXPECT_EQ(Session(file).label(wait->label), cell(0, 0));
}

TEST_F(TabsTest, StartUpShowsMarkupAsTextAndLeadsToTheCall) {
  const auto file = record(example(2));
  alter(file, "UPDATE start_up SET name = 'kernel ''<font color=#ff00ff>MMMM</font>'''");
  open(file);
  clickTab("Start-up");
  ASSERT_EQ(rowCount(), 3);
  EXPECT_EQ(cell(0, 0), "Kernel '<font color=#ff00ff>MMMM</font>'");
  BarChart& chart = *shown<BarChart>().at(0);
  QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.slotOf(0).center().toPoint());
  const std::optional<Span>& call = document_.selection().span;
  ASSERT_TRUE(call);
  EXPECT_EQ(Session(file).label(call->label), "clBuildProgram");
  EXPECT_TRUE(table().selectionModel()->isRowSelected(0));
  press(table(), Qt::Key_Down);
  EXPECT_EQ(Session(file).label(call->label), "clCreateKernel");
  EXPECT_THAT(chart.accessibleDescription().toStdString(), HasSubstr(cell(1, 1)));

  const QImage picture = tabs_.grab().toImage();
  int magenta = 0;
  for (int y = 0; y < picture.height(); ++y)
    for (int x = 0; x < picture.width(); ++x) {
      const QColor colour = picture.pixelColor(x, y);
      if (std::min(colour.red(), colour.blue()) > colour.green() + 120) ++magenta;
    }
  EXPECT_EQ(magenta, 0);
  filter("no such kernel");
  EXPECT_TRUE(shown<BarChart>().empty());
  EXPECT_THAT(words(), HasSubstr("No builds or kernels match"));
}

}  // namespace
}  // namespace bufscope
