#include <gmock/gmock.h>

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QMenu>
#include <QTest>
#include <future>

#include "model/data/error.h"
#include "model/database/inspection.h"
#include "model/database/sqlite.h"
#include "model/store/track_store.h"
#include "tests/views/tables/tabs_fixture.h"

namespace bufscope {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(TabsTest, FindingsSortFilterAndCopy) {
  const auto file = record(example(40));
  alter(file,
        "UPDATE findings SET title = '=1+1' || char(9) || 'x', count = 999 "
        "WHERE severity = 'warning'");
  open(file);
  const std::vector<Finding>& findings = document_.overview()->findings;
  ASSERT_EQ(rowCount(), 2);
  EXPECT_EQ(tabs_.tabText(0), "Findings 2");

  clickHeading(2);
  EXPECT_EQ(cell(0, 2), "999");
  EXPECT_TRUE(table().selectionModel()->isRowSelected(1));
  press(table(), Qt::Key_Up);
  EXPECT_EQ(document_.selection().finding, findings[1].id);
  press(table(), Qt::Key_C, Qt::ControlModifier);
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), StartsWith("warning: =1+1 x\t"));

  QContextMenuEvent request(QContextMenuEvent::Keyboard, {}, {});
  QApplication::sendEvent(&table(), &request);
  QTest::keyClick(table().findChild<QMenu*>(), Qt::Key_A);
  const QStringList lines = QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts);
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[0], "What happened\tBuffer\tTimes\tEvidence\tWhere");

  filter(QString::fromStdString(findings[0].rule));
  EXPECT_THAT(cellsOf(0), ElementsAre(findings[0].title));
  EXPECT_THAT(words(), HasSubstr("The filter hides 1 finding."));
  filter("<b>nothing");
  EXPECT_THAT(words(), HasSubstr("No findings match “<b>nothing”"));
  filter({});
  EXPECT_TRUE(table().selectionModel()->isRowSelected(0));
}

TEST_F(TabsTest, KernelsShowTheirArgumentsAndSitesAndLeadToALaunch) {
  open(record(example(4)));
  clickTab("Kernels");
  ASSERT_GE(rowCount(), 2);
  EXPECT_THAT(cellsOf(2), Each("4"));
  const auto besideIt = [this](int column) {
    return shown<Table>().at(1)->model()->index(0, column).data().toString().toStdString();
  };
  clickRow(1);
  EXPECT_NE(document_.selection().call, CallId{});
  EXPECT_THAT(besideIt(1), StartsWith("global "));
  EXPECT_EQ(besideIt(2), "read");
  clickControl();
  EXPECT_EQ(besideIt(0), cell(1, 1));
  filter("<b>nothing");
  EXPECT_THAT(words(), HasSubstr("No kernels match"));
  EXPECT_EQ(shown<Table>().size(), 1U);
}

TEST(SpreadsheetField, IsNeverAFormulaOrTwoFields) {
  EXPECT_EQ(spreadsheetField("a\tb\r\nc"), "a b  c");
  for (const QString start : {"=", "+", "-", "@", "\""})
    EXPECT_EQ(spreadsheetField("\t" + start + "x"), "'" + start + "x");
}

TEST_F(TabsTest, ManyBuffersSortAndFollowTheSelectionAndTheRange) {
  const auto file = record(example(2));
  alter(file,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) "
        "INSERT INTO buffers(id, kind, name, bytes, created, released) "
        "SELECT 100 + i, 'buffer', 'tile ' || i, i * 1024, i * 10, i * 10 + 5 FROM n");
  open(file);
  clickTab("Buffers 100,004");
  EXPECT_EQ(rowCount(), 100'004);

  clickHeading(3);
  EXPECT_EQ(cell(0, 0), "#100100");
  EXPECT_EQ(cell(0, 1), "tile 100000");
  clickRow(1);
  EXPECT_EQ(document_.selection().buffer, BufferId{100'099});
  document_.select({.buffer = BufferId{50'100}});
  const QModelIndex current = table().currentIndex();
  EXPECT_EQ(cell(current.row(), 1), "tile 50000");
  EXPECT_TRUE(table().viewport()->rect().intersects(table().visualRect(current)));

  document_.setRange({90, 115});
  clickControl();
  clickHeading(1);
  EXPECT_THAT(cellsOf(1), ElementsAre("tile 9", "tile 10", "tile 11"));
  filter("sensor_pipeline.cpp");
  EXPECT_THAT(words(), HasSubstr("No buffer is alive in view"));
  clickControl();
  EXPECT_EQ(rowCount(), 4);
  EXPECT_THAT(cellsOf(10), Contains(document_.overview()->findings[0].rule));
}

TEST_F(TabsTest, CallsOfAllThreadsComeInPagesAndInOrder) {
  constexpr int kAdded = 1500;
  const auto file = record(example(3));
  alter(file, "INSERT INTO threads VALUES(90, 1, 90, 'odd'), (91, 1, 91, 'even')");
  {
    Database database(file, Database::Mode::Write);
    TrackStore store(database);
    // They begin in pairs, one on each thread, and the last but one is the longest.
    for (std::uint32_t i = 0; i < kAdded; ++i)
      store.add({TrackKind::ThreadCalls, 90 + i % 2},
                {.start = i / 2 * Time{10},
                 .end = i / 2 * Time{10} + (i == kAdded - 2 ? 9 : 1),
                 .kind = SpanKind::Call,
                 .call = CallId{100'000 + i}});
    store.flush();
    schema::storeChecksums(database);
  }
  open(file);
  document_.setRange({0, Time{kAdded} * 5});
  clickTab("Calls");
  EXPECT_LT(rowCount(), kAdded);
  clickRow(0);
  for (int before = 0; before != rowCount();) {
    before = rowCount();
    press(table(), Qt::Key_End);
  }
  ASSERT_EQ(rowCount(), kAdded);
  for (int row = 0; row < kAdded; ++row) ASSERT_EQ(cell(row, 2), row % 2 == 0 ? "odd" : "even");

  clickHeading(3);
  clickRow(0);
  EXPECT_EQ(cell(0, 3), "9 ns");
  EXPECT_EQ(document_.selection().call, CallId{100'000 + kAdded - 2});
  clickHeading(0);
  EXPECT_EQ(table().currentIndex().row(), kAdded - 2);

  document_.setRange(TimeRange::ofRun(document_.overview()->summary.duration));
  filter("denoise");
  EXPECT_THAT(cellsOf(1),
              testing::AllOf(testing::SizeIs(3), Each("clEnqueueNDRangeKernel · denoise")));
  filter({});
  clickControl();
  clickHeading(0);
  const std::string function = cell(0, 0);
  const std::string count = cell(0, 1);
  clickRow(0);
  press(table(), Qt::Key_Return);
  EXPECT_THAT(cellsOf(1), Each(HasSubstr(function)));
  EXPECT_EQ(std::to_string(rowCount()), count);
}

TEST_F(TabsTest, HiddenTabsAskNothingAndKeysReachEach) {
  open(record(example(6)));
  for (int index = 7; index >= 0; --index) {
    press(tabs_, static_cast<Qt::Key>(Qt::Key_1 + index), Qt::AltModifier);
    ASSERT_EQ(tabs_.currentIndex(), index);
    EXPECT_TRUE(tabs_.currentWidget()->isAncestorOf(QApplication::focusWidget())) << index;
    EXPECT_FALSE(QApplication::focusWidget()->accessibleName().isEmpty()) << index;
  }
  document_.setFilter("no such thing");
  document_.setRange({0, 1000});
  EXPECT_TRUE(document_.runner().idle());
  clickTab("Buffers");
  EXPECT_THAT(words(), HasSubstr("No buffers match"));
}

TEST_F(TabsTest, DevicesShowTheProbeOrHowToGetIt) {
  const auto file = record(example(2));
  open(file);
  clickTab("Devices");
  EXPECT_THAT(cellsOf(0), Contains("buffer · USE_HOST_PTR"));
  EXPECT_THAT(cellsOf(2), Contains("zero-copy"));
  EXPECT_THAT(words(), HasSubstr("CL_MEM_ALLOC_HOST_PTR"));

  document_.close();
  settle();
  alter(file, "UPDATE devices SET probe = NULL");
  open(file);
  EXPECT_EQ(rowCount(), 0);
  EXPECT_THAT(words(), HasSubstr("was not probed"));
}

TEST_F(TabsTest, ComparisonListsChangesAndSurvivesFailure) {
  const auto faulty = scratch("faulty.bufscope");
  const auto other = scratch("other.bufscope");
  std::filesystem::copy_file(record(example(40)), faulty);
  std::filesystem::copy_file(faulty, other);
  alter(other,
        "UPDATE findings SET rule = 'buffer-leak' WHERE severity = 'warning';"
        "UPDATE totals SET peak_bytes = 2 * peak_bytes; UPDATE run SET complete = 0");
  open(faulty);
  const auto shows = [this](const char* text) {
    return eventually([&] { return words().find(text) != std::string::npos; });
  };

  tabs_.compareWith("<i>other", openerOf(other));
  ASSERT_TRUE(shows("1 new, 1 fixed, 1 unchanged since <i>other")) << words();
  EXPECT_THAT(cellsOf(0), ElementsAre("new", "fixed", "unchanged"));
  EXPECT_THAT(words(), HasSubstr("(-50.0%)"));
  EXPECT_THAT(words(), HasSubstr("The earlier capture is incomplete"));
  clickRow(0);
  press(table(), Qt::Key_Down);
  EXPECT_EQ(document_.selection().finding, document_.overview()->findings[1].id);
  press(table(), Qt::Key_Down);
  EXPECT_EQ(document_.selection().finding, document_.overview()->findings[0].id);

  tabs_.compareWith("missing", openerOf(scratch("missing.bufscope")));
  EXPECT_TRUE(shows("Could not compare with missing"));
  EXPECT_EQ(tabs_.count(), 11);

  std::promise<void> begun;
  tabs_.compareWith("slow", [&begun](const std::stop_token& stop) -> std::shared_ptr<Session> {
    std::promise<void> stopped;
    const std::stop_callback onStop(stop, [&stopped] { stopped.set_value(); });
    begun.set_value();
    stopped.get_future().wait();
    throw Cancelled();
  });
  begun.get_future().wait();
  clickTab("Buffers");
  EXPECT_EQ(rowCount(), 4);
  clickTab("Comparison");
  clickControl();
  EXPECT_EQ(tabs_.count(), 10);
  EXPECT_EQ(rowCount(), 2);
}

}  // namespace
}  // namespace bufscope
