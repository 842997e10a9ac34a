#include <gmock/gmock.h>

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QSettings>
#include <QTest>
#include <QTextDocument>
#include <QTreeView>
#include <algorithm>
#include <csignal>
#include <future>

#include "app/gui/launch/connect_dialog.h"
#include "model/remote/bundle.h"
#include "tests/views/details/files.h"
#include "tests/views/window/window_user.h"
#include "views/details/details.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"
#include "views/source/source_view.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/targets.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

using testing::HasSubstr;

class JourneyTest : public WindowUser {
 protected:
  TimelineView& timeline() { return *window_.findChild<TimelineView*>(); }
  const Selection& selection() { return window_.document().selection(); }

  std::string sourceLine() {
    awaitSession();
    for (QWidget* child : window_.findChildren<QWidget*>())
      if (auto* view = dynamic_cast<SourceView*>(child))
        return view->highlightedLine().toStdString();
    return {};
  }

  /// The name of each buffer's lane or fold, indented by its depth.
  std::vector<std::string> rows() {
    awaitSession();
    std::vector<std::string> names;
    for (const Lane& lane : timeline().lanes().layout().lanes()) {
      if (lane.id.kind != LaneKind::Buffer && lane.id.kind != LaneKind::BufferFold) continue;
      names.push_back(std::string(lane.depth, ' ') + overview().buffers[lane.id.index].name +
                      (lane.id.isFold() ? "*" + std::to_string(lane.members->size()) : ""));
    }
    return names;
  }

  Target drawn(const std::function<bool(const Target&)>& wanted) {
    awaitSession();
    timeline().grab();
    for (const Target& target : timeline().targets())
      if (!target.area.isEmpty() && wanted(target)) return target;
    throw std::runtime_error("no such thing is drawn");
  }

  void clickControl(LaneId lane, Control control) {
    const Target target =
        drawn([&](const Target& each) { return each.lane == lane && each.control == control; });
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, target.area.center().toPoint());
  }

  /// Starts `bufscope-target serve` on loopback, and gives the command that it prints.
  QString serve(const QStringList& command) {
    server_.setProcessChannelMode(QProcess::MergedChannels);
    server_.start(findTarget().c_str(),
                  QStringList{"serve", "--listen", "127.0.0.1:0", "--no-probe", "--"} + command);
    while (server_.canReadLine() || server_.waitForReadyRead(-1)) {
      if (!server_.canReadLine()) continue;
      const QString line = QString::fromUtf8(server_.readLine()).trimmed();
      if (line.contains("--connect")) return line;
    }
    throw std::runtime_error("the server did not start");
  }

  void TearDown() override {
    server_.terminate();
    server_.waitForFinished(-1);
    WindowUser::TearDown();
  }

  static void paste(QWidget& dialog, const QString& text) {
    type(dialog, "Board", "");
    QGuiApplication::clipboard()->setText(text);
    QTest::keyClick(&named(dialog, "Board"), Qt::Key_V, Qt::ControlModifier);
  }

  QProcess server_;
};

TEST_F(JourneyTest, AServiceShowsItsLeakLiveAndIsSavedAndLeftRunning) {
  for (const bool isOnBoard : {false, true}) {
    RecordOptions options{.command = {SERVICE_PROGRAM, "buffers"}};
    if (isOnBoard) {
      const QString line = serve({SERVICE_PROGRAM, "buffers"});
      options = {.remote = {.connect = line.section(' ', -1).toStdString(),
                            .token = line.section(' ', 0, 0).section('=', 1).toStdString()}};
    }
    window_.workspace().record(options);
    awaitFinding();
    EXPECT_EQ(overview().findings[0].rule, "buffer-leak");
    EXPECT_FALSE(overview().summary.finished);

    expectDialogs({choose(path(isOnBoard ? "board.bufscope" : "here.bufscope"))});
    click("Save as…");
    ASSERT_TRUE(eventually([this] { return shows(window_, "Saved the session so far"); }));
    Session saved(scratch(isOnBoard ? "board.bufscope" : "here.bufscope"));
    EXPECT_TRUE(saved.summary().finished && saved.summary().detached);
    EXPECT_EQ(saved.findings().at(0).rule, "buffer-leak");
    EXPECT_EQ(saved.memorySites().at(0).name, "history[]");

    click("Detach");
    awaitSession();
    EXPECT_TRUE(shows(window_, "Left running"));
    EXPECT_EQ(kill(static_cast<pid_t>(overview().processes.at(0).pid), SIGTERM), 0);
    window_.workspace().close();
  }
}

TEST_F(JourneyTest, FromLaunchToAReopenedSession) {
  expectDialogs({[](QWidget& dialog) {
    type(dialog, "Program", EXAMPLE_PROGRAM);
    type(dialog, "Arguments", QString("--frames %1").arg(kEndless));
    click(dialog, "Launch");
  }});
  click("Launch…");
  const auto leak = [this] {
    return std::ranges::find(overview().findings, "event-leak", &Finding::rule);
  };
  // Enough frames for the events to be seen piling up.
  ASSERT_TRUE(eventually(
      [this] { return !overview().findings.empty() && overview().findings[0].count >= 40; }));
  EXPECT_TRUE(shows(window_, "Running"));
  click("Stop");
  awaitSession();
  EXPECT_EQ(overview().summary.signal, SIGINT);

  auto& list = *window_.findChild<QTreeView*>();
  const QAbstractItemModelTester tester(list.model(),
                                        QAbstractItemModelTester::FailureReportingMode::Fatal);
  ASSERT_NE(leak(), overview().findings.end());
  const FindingId chosen = leak()->id;
  const auto row = static_cast<int>(leak() - overview().findings.begin());
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                    list.visualRect(list.model()->index(row, 0)).center());
  EXPECT_EQ(selection().finding, chosen);
  EXPECT_THAT(sourceLine(), HasSubstr("(queue_, findObstacles_"));

  expectDialogs({[this](QWidget& dialog) {
    auto* file = dialog.findChild<QLineEdit*>("suppressFile");
    file->selectAll();
    QTest::keyClicks(file, path("known.supp"));
    QTest::keyClick(file, Qt::Key_Return);
  }});
  press(Qt::Key_M, Qt::ControlModifier);
  awaitReplies();
  ASSERT_TRUE(eventually([&] { return overview().isSuppressed(chosen); }));
  EXPECT_THAT(bytesIn(scratch("known.supp")), HasSubstr("rule=event-leak"));
  const std::uint64_t calls = overview().summary.calls;

  expectDialogs({choose(path("robot"))});
  press(Qt::Key_S, Qt::ControlModifier);
  ASSERT_TRUE(eventually([this] { return shows(window_, "Saved as"); }));
  awaitSession();
  press(Qt::Key_W, Qt::ControlModifier);
  click("robot.bufscope");
  EXPECT_THAT(sourceLine(), HasSubstr("(queue_, denoise_"));
  EXPECT_EQ(overview().summary.calls, calls);
  EXPECT_TRUE(overview().isSuppressed(chosen));
  EXPECT_TRUE(shows(window_, "1 suppressed"));
}

TEST_F(JourneyTest, LanesFoldNestPinAndAreSearched) {
  open(record({BOARD_PROGRAM, "many_buffers"}));
  press(Qt::Key_Home);
  const std::vector<std::string> atFirst{"<b>frame", " tile", "scratch*30"};
  EXPECT_EQ(rows(), atFirst);
  const LaneId frame{LaneKind::Buffer, 0};
  const LaneId fold{LaneKind::BufferFold, 2};

  const Target header = drawn([&](const Target& each) { return each.lane == frame; });
  QTextDocument tooltip;
  tooltip.setHtml(plainTooltip(tooltipOf(header, overview(), {})));
  EXPECT_TRUE(tooltip.toPlainText().startsWith("<b>frame"));

  clickControl(frame, Control::Open);
  EXPECT_THAT(rows(), testing::ElementsAre("<b>frame", "scratch*30"));
  // A closed row accounts for each member.
  std::uint64_t folded = 0;
  drawn([&](const Target& each) { return each.lane == fold; });
  for (const Target& each : timeline().targets()) {
    if (each.lane != fold || each.span) continue;
    folded += each.buffer != BufferId{} ? 1 : each.note.section(" buffers from", 0, 0).toUInt();
  }
  EXPECT_EQ(folded, 30U);
  clickControl(fold, Control::Open);
  ASSERT_EQ(rows().size(), 32U);
  EXPECT_EQ(rows().back(), " scratch");

  for (int i = 0; i < 3; ++i) press(Qt::Key_Down);
  ASSERT_EQ(selection().buffer, overview().buffers[0].id);
  press(Qt::Key_P);
  press(Qt::Key_PageDown);
  EXPECT_EQ(timeline().laneAt(timeline().areas().lanes.top() + 1)->id, frame);
  EXPECT_EQ(timeline().laneAt(timeline().areas().lanes.center().y())->depth, 1);
  clickControl(frame, Control::Pin);
  press(Qt::Key_C, Qt::ShiftModifier);
  EXPECT_EQ(rows(), atFirst);

  press(Qt::Key_Slash);
  QTest::keyClicks(window_.focusWidget(), "TILE");
  EXPECT_THAT(rows(), testing::ElementsAre("<b>frame", " tile"));
  type(window_, "Filter and search", "copy");
  EXPECT_THAT(rows(), testing::ElementsAre("<b>frame", "scratch", "scratch", "scratch"));
  const auto hit = [this](Qt::KeyboardModifiers modifiers) {
    press(Qt::Key_Return, modifiers);
    awaitSession();
    EXPECT_TRUE(timeline().range().contains(selection().time));
    return selection();
  };
  const Selection first = hit({});
  EXPECT_GT(hit({}).time, first.time);
  EXPECT_EQ(hit(Qt::ShiftModifier).time, first.time);
  press(Qt::Key_Escape);
  EXPECT_EQ(window_.focusWidget(), &timeline());
  EXPECT_TRUE(window_.document().filter().isEmpty());
}

TEST_F(JourneyTest, NamedThreadsKeepTheirLanesAndTheWorkerArrangesThem) {
  open(record({BOARD_PROGRAM, "unmarked_frames"}));
  std::vector<std::string> names;
  for (const Lane& lane : timeline().lanes().layout().lanes())
    names.push_back(painterFor(lane.id.kind).name(overview(), lane).toStdString());
  EXPECT_THAT(names, testing::IsSupersetOf(std::vector<testing::Matcher<std::string>>{
                         "Main thread", testing::StartsWith("telemetry"), "pool × 4",
                         testing::StartsWith("Other threads")}));

  std::promise<void> released;
  window_.document().runner().post({}, [&](std::shared_ptr<Session>&, const std::stop_token&) {
    released.get_future().wait();
    return QueryRunner::Delivery();
  });
  const int height = timeline().lanes().layout().height();
  press(Qt::Key_C);
  EXPECT_EQ(timeline().lanes().layout().height(), height);
  released.set_value();
  awaitSession();
  EXPECT_LT(timeline().lanes().layout().height(), height);

  type(window_, "Filter and search", "#2");
  EXPECT_THAT(rows(), testing::ElementsAre(overview().buffers.at(1).name));
}

TEST_F(JourneyTest, AFrameIsDrawnWithoutMarksAndComparedWithTheMedian) {
  open(record({BOARD_PROGRAM, "unmarked_frames"}));
  press(Qt::Key_Home);
  const Target slow = drawn([](const Target& each) {
    return each.span && each.span->kind == SpanKind::Frame && each.span->count == 1 &&
           each.span->end - each.span->start >= 1'000'000'000;
  });
  EXPECT_TRUE(slow.span->estimated);
  QTest::mouseClick(&timeline(), Qt::LeftButton, {}, slow.area.center().toPoint());
  awaitSession();
  for (const char* text :
       {"Frame 6", "6 of 9", "longer than the median frame. The largest change is in host work"})
    EXPECT_TRUE(shows(window_, text)) << text;
  Session session(window_.workspace().session()->path);
  EXPECT_THAT(detailsText(loadDetails(session, overview(), {selection()}, {})).toStdString(),
              HasSubstr("copy · once (median frame: 0)"));
  press(Qt::Key_F7);
  awaitSession();
  EXPECT_TRUE(shows(window_, "Frame 7"));
  EXPECT_EQ(selection().time, slow.span->end);

  // At any zoom the row is whole, and a frame that is wide enough stands alone.
  const std::vector<FrameTimes> frames = session.times().frames();
  for (Time resolution = 1; resolution < 400'000'000; resolution *= 3) {
    Time end = frames.front().start;
    const std::vector<Span> spans =
        session.times().frameSpans(0, overview().summary.duration, resolution);
    for (const Span& span : spans) EXPECT_EQ(span.start, std::exchange(end, span.end));
    EXPECT_GT(end, frames.back().start + frames.back().duration - 2 * resolution);
    EXPECT_THAT(spans, testing::Contains(*slow.span));
  }
}

TEST_F(JourneyTest, ConnectsToAServedBoardAndRunsItAgain) {
  const QString printed = serve({BOARD_PROGRAM, "busy_buffer"});
  const QString token = printed.section(' ', 0, 0).section('=', 1);
  const QString address = printed.section(' ', -1);
  expectDialogs({[&](QWidget& dialog) {
    paste(dialog, printed);
    EXPECT_EQ(named<QComboBox>(dialog, "Board").currentText(), address);
    EXPECT_THAT(nameless(dialog), testing::IsEmpty());
    type(dialog, "Token", "");
    EXPECT_TRUE(shows(dialog, "Enter the token"));
    type(dialog, "Token", "not the token");
    click(dialog, "Connect");
  }});
  click("Connect…");
  ASSERT_TRUE(eventually([&] { return shows(window_, "Could not start a run on " + address); }));
  EXPECT_TRUE(shows(window_, "token"));

  expectDialogs({[&](QWidget& dialog) {
    type(dialog, "Token", token);
    QTest::keyClick(&named(dialog, "Check"), Qt::Key_Down);
    EXPECT_EQ(named<QPlainTextEdit>(dialog, "Command line").toPlainText(),
              "BUFSCOPE_TOKEN=… bufscope run --connect " + address + " --check calls");
    click(dialog, "Connect");
  }});
  click("Edit and launch again…");
  awaitSession();
  EXPECT_EQ(overview().summary.check, "calls");
  EXPECT_EQ(overview().findings.at(0).rule, "kernel-on-mapped-buffer");
  EXPECT_TRUE(eventually([this] { return shows(window_, "Locate your copy once"); }));

  // Once located, the board's sources go into the next session.
  expectDialogs({choose(BOARD_SOURCE)});
  press(Qt::Key_F4, Qt::ShiftModifier);
  awaitReplies();
  expectDialogs({answer(QMessageBox::Discard)});
  click("Run again");
  EXPECT_THAT(sourceLine(), HasSubstr("ADD(queue, whole"));
  EXPECT_FALSE(shows(window_, "today's file"));
  EXPECT_TRUE(action("Compare With the Previous").isEnabled());

  QSettings settings;
  settings.sync();
  const std::string kept = bytesIn(settings.fileName().toStdString());
  EXPECT_THAT(kept, HasSubstr(address.toStdString()));
  EXPECT_THAT(kept, testing::Not(HasSubstr(token.toStdString())));
}

TEST_F(JourneyTest, OffersToCompareEverythingAfterSampling) {
  window_.record(
      {.command =
           {(std::filesystem::path(EXAMPLE_PROGRAM).parent_path() / "lidar_pipeline").string(),
            "--frames", "12", "--fixed"},
       .capture = {.budget = CheckBudget("0")}});
  awaitSession();
  EXPECT_TRUE(shows(window_, "Not fully checked: sampled contents"));
  expectDialogs({answer(QMessageBox::Discard)});
  ASSERT_TRUE(eventually([this] { return shows(window_, "Contents were only sampled"); }));
  click("Run again with everything compared");
  awaitReplies();
  awaitSession();
  EXPECT_FALSE(shows(window_, "Not fully checked"));
  EXPECT_FALSE(action("Run Again With Everything").isEnabled());
}

TEST_F(JourneyTest, SaysWhenTheLinkIsLost) {
  const QString printed = serve({EXAMPLE_PROGRAM, "--frames", QString::number(kEndless)});
  expectDialogs({[&](QWidget& dialog) {
    paste(dialog, printed);
    click(dialog, "Connect");
  }});
  press(Qt::Key_K, Qt::ControlModifier);
  awaitFinding();
  const auto* banner = window_.findChild<QWidget*>("linkBanner");
  EXPECT_FALSE(banner->isVisible());
  server_.kill();
  kill(static_cast<pid_t>(overview().processes.at(0).pid), SIGKILL);
  ASSERT_TRUE(eventually([banner] { return banner->isVisible(); }));
  EXPECT_TRUE(shows(window_, printed.section(' ', -1)));
  for (int i = 0; i < 3; ++i) action("Stop").trigger();
  awaitSession();
  EXPECT_TRUE(shows(window_, "Gave up on"));
  EXPECT_FALSE(overview().findings.empty());
}

TEST_F(JourneyTest, AnSshRunIsCheckedShownAndRemembered) {
  const QString line =
      "bufscope run --ssh pi@board --emulate noncoherent --directory 'my dir' -- ./app 'a b'";
  expectDialogs({[&](QWidget& dialog) {
    type(dialog, "Board", "-p 22 pi@board");
    EXPECT_TRUE(shows(dialog, "only a destination"));
    type(dialog, "Board", "pi@board");
    EXPECT_TRUE(shows(dialog, "Name the program"));
    EXPECT_FALSE(named(dialog, "Connect").isEnabled());
    type(dialog, "Program", "./app");
    type(dialog, "Arguments", "\"a b\"");
    type(dialog, "Directory", "my dir");
    click(dialog, "Emulate a non-coherent driver");
    EXPECT_TRUE(named(dialog, "Connect").isEnabled());
    EXPECT_EQ(named<QPlainTextEdit>(dialog, "Command line").toPlainText(), line);
    const Connection entered = dynamic_cast<ConnectDialog&>(dialog).connection();
    const RecordOptions options = recordOptionsOf(entered);
    EXPECT_THAT(options.command, testing::ElementsAre("./app", "a b"));
    rememberConnection(Connection::of(options));
    click(dialog, "Cancel");
  }});
  click("Connect…");
  expectDialogs({[&](QWidget& dialog) {
    EXPECT_EQ(named<QPlainTextEdit>(dialog, "Command line").toPlainText(), line);
    click(dialog, "Cancel");
  }});
  click("Connect…");
}

TEST(Wording, TellsDroppedDetailFromLossAndFreedFromReleased) {
  EXPECT_EQ(spanTitle({.kind = SpanKind::Gap}, TrackKind::Gaps, {}),
            "Detail dropped by --max-size");
  EXPECT_EQ(spanTitle({.kind = SpanKind::Gap, .value = 2}, TrackKind::Gaps, {}), "2 records lost");
  const Overview ended{.summary = {.finished = true}};
  EXPECT_TRUE(ended.lifetimeText({.kind = BufferKind::Usm}).endsWith("Never freed"));
  EXPECT_TRUE(ended.lifetimeText({.kind = BufferKind::Image}).endsWith("Never released"));
}

}  // namespace
}  // namespace bufscope
