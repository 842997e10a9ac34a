#include "views/inspector.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QLabel>
#include <QTest>
#include <QTextDocument>
#include <QTreeView>
#include <QWheelEvent>
#include <algorithm>
#include <future>

#include "model/data/error.h"
#include "model/session/open.h"
#include "tests/views/example_run.h"
#include "views/details/stop_button.h"
#include "views/shared/text.h"
#include "views/source/source_view.h"
#include "views/timeline/timeline_image.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

constexpr int kFrames = 40;

class InspectorTest : public ExampleRun {
 protected:
  void open(const std::vector<std::string>& command) {
    inspector_.resize(1600, 900);
    inspector_.show();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&inspector_));
    inspector_.setFocus();
    document_.open([file = record(command)](const std::stop_token&) { return openSession(file); });
    settle();
  }

  /// Waits for every answer, and draws it.
  void settle() {
    ASSERT_TRUE(eventually([this] { return document_.runner().idle(); }));
    inspector_.grab();
  }

  template <typename Widget>
  std::vector<Widget*> all() const {
    std::vector<Widget*> found;
    for (QWidget* child : inspector_.findChildren<QWidget*>())
      if (auto* widget = dynamic_cast<Widget*>(child)) found.push_back(widget);
    return found;
  }

  TimelineView& timeline() const { return *all<TimelineView>().at(0); }
  QTreeView& list() const { return *all<QTreeView>().at(0); }
  std::string sourceLine() const {
    return all<SourceView>().at(0)->highlightedLine().toStdString();
  }

  const Finding& finding(std::string_view rule) const {
    for (const Finding& each : document_.overview()->findings)
      if (each.rule == rule) return each;
    throw Error("no such finding");
  }

  /// The widest thing drawn for a kind of span.
  Target drawn(TrackKind track, SpanKind kind) const {
    std::optional<Target> widest;
    for (const Target& target : timeline().targets()) {
      if (!target.span || target.track.kind != track || target.span->kind != kind) continue;
      if (!widest || target.area.width() > widest->area.width()) widest = target;
    }
    return widest.value();
  }

  bool showsText(const QString& text) const {
    const std::vector<QLabel*> labels = all<QLabel>();
    return std::any_of(labels.begin(), labels.end(), [&text](const QLabel* label) {
      return label->isVisible() && label->text().contains(text);
    });
  }

  void press(Qt::Key key) {
    timeline().setFocus();
    QTest::keyClick(&timeline(), key);
    settle();
  }

  void drag(Qt::MouseButton button, QPoint from, QPoint to) {
    QTest::mousePress(&timeline(), button, {}, from);
    QMouseEvent move(QEvent::MouseMove, to, timeline().mapToGlobal(to), Qt::NoButton, button, {});
    QApplication::sendEvent(&timeline(), &move);
    QTest::mouseRelease(&timeline(), button, {}, to);
    settle();
  }

  Document document_;
  Inspector inspector_{document_};
};

TEST_F(InspectorTest, OpensOnTheWorstFindingAndItsSource) {
  const QAbstractItemModelTester tester(list().model(),
                                        QAbstractItemModelTester::FailureReportingMode::Fatal);
  open(example(kFrames));
  const Finding& worst = finding("kernel-on-mapped-buffer");
  EXPECT_EQ(document_.selection().finding, worst.id);
  EXPECT_TRUE(list().selectionModel()->isRowSelected(0));
  EXPECT_TRUE(timeline().range().contains(worst.time));
  EXPECT_LT(timeline().range().length(), timeline().run().length());
  EXPECT_TRUE(showsText(toQt(worst.fix)));
  EXPECT_NE(sourceLine().find("(queue_, denoise_"), std::string::npos);

  document_.close();
  EXPECT_EQ(list().model()->rowCount(), 0);
}

TEST_F(InspectorTest, ListAndTimelineShareOneSelection) {
  open(example(kFrames));
  QTest::mouseClick(list().viewport(), Qt::LeftButton, {},
                    list().visualRect(list().model()->index(1, 0)).center());
  settle();
  EXPECT_EQ(document_.selection().finding, finding("event-leak").id);
  EXPECT_TRUE(timeline().range().contains(finding("event-leak").time));
  EXPECT_NE(sourceLine().find("(queue_, findObstacles_"), std::string::npos);

  press(Qt::Key_Home);
  const Target mark = drawn(TrackKind::BufferMarks, SpanKind::ErrorMark);
  QTest::mouseClick(&timeline(), Qt::LeftButton, {}, mark.area.center().toPoint());
  settle();
  EXPECT_TRUE(list().selectionModel()->isRowSelected(0));
  EXPECT_EQ(timeline().range(), timeline().run());

  press(Qt::Key_Escape);
  EXPECT_FALSE(list().selectionModel()->hasSelection());
  EXPECT_TRUE(showsText("Nothing selected"));
}

TEST_F(InspectorTest, StepsAndSpansLeadToTheirSource) {
  open(example(kFrames));
  for (StopButton* button : all<StopButton>()) {
    if (!button->stop().time) continue;
    QTest::mouseClick(button, Qt::LeftButton);
    const Stop& stop = button->stop();
    EXPECT_TRUE(timeline().range().contains(*stop.time));
    EXPECT_TRUE(toQt(stop.excerpt.lines.at(stop.frame->line - stop.excerpt.firstLine))
                    .endsWith(toQt(sourceLine())));
    EXPECT_FALSE(sourceLine().empty());
  }

  document_.reveal(finding("kernel-on-mapped-buffer"));
  settle();
  const Target map = drawn(TrackKind::BufferMaps, SpanKind::MappedToInvalidate);
  QTest::mouseClick(&timeline(), Qt::LeftButton, {},
                    QPointF(map.area.center().x(), map.area.top() + 4).toPoint());
  settle();
  EXPECT_EQ(document_.selection().span, map.span);
  EXPECT_NE(sourceLine().find("clEnqueueMapBuffer(queue_, depthFrame_"), std::string::npos);

  press(Qt::Key_F);
  press(Qt::Key_F);
  EXPECT_TRUE(timeline().range().contains(map.span->start));
  EXPECT_LT(timeline().range().length(), 2 * (map.span->end - map.span->start));
}

TEST_F(InspectorTest, KeysAndMouseZoomPanAndMeasure) {
  // Too few frames for a note on speed, which would depend on the machine.
  open(example(4, true));
  EXPECT_TRUE(showsText("No findings"));
  const TimeRange run = timeline().run();
  EXPECT_EQ(timeline().range(), run);

  for (int i = 0; i < 4; ++i) press(Qt::Key_W);
  const TimeRange zoomed = timeline().range();
  EXPECT_LT(zoomed.length(), run.length() / 3);
  press(Qt::Key_D);
  EXPECT_GT(timeline().range().from, zoomed.from);
  press(Qt::Key_A);
  EXPECT_EQ(timeline().range(), zoomed);

  const QPoint at(500, 80);
  const Time underPointer = timeline().scale().timeAt(at.x());
  QWheelEvent wheel(at, timeline().mapToGlobal(at), {}, {0, 120}, {}, Qt::ControlModifier,
                    Qt::NoScrollPhase, false);
  QApplication::sendEvent(&timeline(), &wheel);
  EXPECT_LT(timeline().range().length(), zoomed.length());
  EXPECT_NEAR(timeline().scale().x(underPointer), at.x(), 0.5);

  drag(Qt::RightButton, at, at + QPoint(100, 0));
  EXPECT_NEAR(timeline().scale().x(underPointer), at.x() + 100, 0.5);
  drag(Qt::LeftButton, at, at + QPoint(100, 0));
  EXPECT_NEAR(timeline().measured().value().length(), timeline().scale().timeFor(100), 2);

  const int minimapY = static_cast<int>(timeline().areas().minimap.center().y());
  drag(Qt::LeftButton, {600, minimapY}, {0, minimapY});
  EXPECT_EQ(timeline().range().from, 0);

  for (int i = 0; i < 8; ++i) press(Qt::Key_S);
  EXPECT_EQ(timeline().range(), run);
}

TEST_F(InspectorTest, ShowsMarkupAsText) {
  const std::string name = "<h1>bold & <img src=x>";
  std::vector<std::string> command = example(2);
  std::filesystem::copy_file(command.front(), scratch(name));
  command.front() = scratch(name);
  open(command);

  EXPECT_TRUE(showsText(toQt(name)));
  for (const QLabel* label : all<QLabel>()) {
    EXPECT_EQ(label->textFormat(), Qt::PlainText);
    if (label->text() != toQt(name)) continue;
    QTextDocument tooltip;
    tooltip.setHtml(label->toolTip());
    EXPECT_TRUE(tooltip.toPlainText().contains(toQt(name)));
  }
}

TEST_F(InspectorTest, ANewerQueryOutdatesAnOlder) {
  open(example(2));
  QueryChannel channel(document_.runner());
  std::promise<void> started;
  std::promise<void> replaced;
  std::vector<int> answers;
  const auto receive = [&answers](int answer) { answers.push_back(answer); };
  channel.ask(
      [&](Session&, const std::stop_token&) {
        started.set_value();
        replaced.get_future().wait();
        return 1;
      },
      receive);
  started.get_future().wait();
  channel.ask([](Session&, const std::stop_token&) { return 2; }, receive);
  replaced.set_value();
  settle();
  EXPECT_EQ(answers, std::vector{2});
}

using ImageTest = ExampleRun;

TEST_F(ImageTest, FramesTheWorstFindingUnlessToldOtherwise) {
  record(example(1));  // Fills the kernel cache, or the first frame would dwarf the rest.
  Session session(record(example(120)));
  const Overview overview = loadOverview(session);
  const ImagePlan framed = planImage(session, overview, {});
  EXPECT_TRUE(framed.range.contains(overview.findings.at(0).time));
  EXPECT_LT(framed.range.length(), overview.summary.duration);

  const ImagePlan chosen = planImage(session, overview, {BufferId{2}, 1'000, 9'000});
  EXPECT_EQ(chosen.range, (TimeRange{1'000, 9'000}));
  EXPECT_EQ(chosen.lanes.size(), framed.lanes.size() - overview.buffers.size() + 1);
  EXPECT_EQ(chosen.lanes.back(), (LaneId{LaneKind::Buffer, 1}));

  EXPECT_THROW(planImage(session, overview, {.buffer = BufferId{99}}), Error);
  EXPECT_THROW(planImage(session, overview, {.from = overview.summary.duration + 1}), Error);
}

TEST_F(ImageTest, CapsItsLanesButKeepsTheFinding) {
  // Each process brings a thread, a queue and four buffers, and only the last makes mistakes.
  Session session(record({"sh", "-c",
                          "for i in 1 2 3 4 5 6 7; do \"$0\" --frames 1 --fixed; done; "
                          "\"$0\" --frames 1",
                          EXAMPLE_PROGRAM}));
  const Overview overview = loadOverview(session);
  const ImagePlan plan = planImage(session, overview, {});
  EXPECT_EQ(plan.lanes.size(), kMostLanesInImage);
  EXPECT_EQ(plan.lanesLeftOut, allLanes(overview).size() - kMostLanesInImage);
  EXPECT_EQ(std::count(plan.lanes.begin(), plan.lanes.end(), laneOf(overview, plan.selection)), 1);
  EXPECT_FALSE(renderImage(session, overview, plan, darkTheme()).isNull());
}

}  // namespace
}  // namespace bufscope
