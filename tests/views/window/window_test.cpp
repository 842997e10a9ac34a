#include <gmock/gmock.h>

#include <QApplication>
#include <QDir>
#include <QImage>
#include <QJsonDocument>
#include <QMenu>
#include <QProcess>
#include <QScreen>
#include <QSplitter>
#include <QTabWidget>
#include <QTest>
#include <QWindow>
#include <csignal>
#include <fstream>
#include <future>

#include "app/gui/recent_files.h"
#include "model/database/sqlite.h"
#include "model/remote/bundle.h"
#include "model/session/open.h"
#include "tests/views/window/window_user.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

using WindowTest = WindowUser;

QByteArray contentsOf(const QString& name) {
  QFile file(name);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

TEST_F(WindowTest, FollowsALiveRunUntilTheUserMovesAndKeepsIt) {
  const RecordOptions options{.command = example(kEndless), .live = true};
  window_.workspace().watch(std::make_shared<Recording>(options, scratch("kept.bufscope")), options,
                            true);
  awaitFinding();
  auto* timeline = window_.findChild<TimelineView*>();
  const Time seen = timeline->range().to;
  ASSERT_TRUE(eventually([&] { return timeline->range().to > seen; }));

  press(Qt::Key_W);
  const TimeRange chosen = timeline->range();
  const std::uint64_t calls = overview().summary.calls;
  ASSERT_TRUE(eventually([&] { return overview().summary.calls > calls; }));
  EXPECT_FALSE(action("Follow").isChecked());

  click("Stop");
  awaitSession();
  EXPECT_EQ(timeline->range(), chosen);
  EXPECT_TRUE(window_.close());
  EXPECT_EQ(openSession(scratch("kept.bufscope"))->summary().calls, overview().summary.calls);
}

TEST_F(WindowTest, AsksBeforeLosingACaptureByAnyRoute) {
  std::ofstream(scratch("other.bufscope")) << "never read";
  window_.record({example(kEndless)});
  awaitFinding();
  const LiveRun* run = window_.workspace().run();
  expectDialogs({answer(QMessageBox::Cancel)});
  press(Qt::Key_Q, Qt::ControlModifier);
  EXPECT_TRUE(run->recording());

  // Stopping is not yet leave to discard.
  expectDialogs({answer(QMessageBox::Yes), answer(QMessageBox::Cancel)});
  drop(path("other.bufscope"));
  awaitReplies();
  awaitSession();

  const Reply cancel = answer(QMessageBox::Cancel);
  expectDialogs({cancel, cancel, choose(path("other.bufscope")), cancel,
                 [](QWidget& dialog) {
                   type(dialog, "Program", "true");
                   click(dialog, "Launch");
                 },
                 cancel});
  for (const Qt::Key key : {Qt::Key_W, Qt::Key_R, Qt::Key_O, Qt::Key_L})
    press(key, Qt::ControlModifier);

  // Nor is a save that was given up, or one that failed.
  expectDialogs(
      {answer(QMessageBox::Save), [](QWidget& dialog) { QTest::keyClick(&dialog, Qt::Key_Escape); },
       answer(QMessageBox::Save), choose(path("no folder/lost")), answer(QMessageBox::Ok)});
  window_.close();
  window_.close();
  awaitReplies();
  awaitSession();
  ASSERT_EQ(window_.workspace().run(), run);
  EXPECT_TRUE(window_.isVisible());
  EXPECT_TRUE(window_.windowTitle().contains("not saved"));

  expectDialogs({answer(QMessageBox::Save), choose(path("saved"))});
  window_.close();
  ASSERT_TRUE(eventually([this] { return !window_.isVisible(); }));
  EXPECT_EQ(openSession(scratch("saved.bufscope"))->summary().signal, SIGINT);
}

TEST_F(WindowTest, RunsAnExampleAndComparesTheNextRunWithIt) {
  EXPECT_THAT(nameless(window_), testing::IsEmpty());
  click("Run: sensor_pipeline");
  awaitFinding();
  click("Stop");
  awaitSession();
  const std::filesystem::path first = window_.workspace().session()->path;
  EXPECT_FALSE(action("Compare With the Previous").isEnabled());

  expectDialogs({answer(QMessageBox::Discard)});
  click("Run again");
  awaitFinding();
  press(Qt::Key_Period, Qt::ControlModifier);
  awaitSession();
  EXPECT_NE(window_.workspace().session()->path, first);
  const auto* tabs = window_.findChild<QTabWidget*>();
  click("Compare with the previous run");
  EXPECT_NE(tabs->currentIndex(), 0);
  ASSERT_TRUE(eventually([this] { return shows(window_, "unchanged since"); }));
  awaitSession();
  EXPECT_GT(named(window_, "Totals before and after").width(), 200);

  expectDialogs({answer(QMessageBox::Discard)});
  press(Qt::Key_W, Qt::ControlModifier);
  EXPECT_TRUE(eventually([&first] { return !std::filesystem::exists(first); }));
}

TEST_F(WindowTest, SavesARawCaptureAsASessionAndListsItAsRecent) {
  QProcess::execute(findTarget().c_str(),
                    {"record", "-o", path("board.raw"), "--", EXAMPLE_PROGRAM, "--frames", "2"});
  const QByteArray raw = contentsOf(path("board.raw"));
  expectDialogs({choose(path("board.raw"))});
  click("Open…");
  awaitSession();
  const std::uint64_t calls = overview().summary.calls;

  const std::string name = "<b>R&D [*].bufscope";
  expectDialogs({choose(path(name))});
  click("Save as…");
  ASSERT_TRUE(eventually([this] { return shows(window_, "Saved as"); }));
  EXPECT_EQ(Session(scratch(name)).summary().calls, calls);
  EXPECT_EQ(contentsOf(path("board.raw")), raw);

  press(Qt::Key_W, Qt::ControlModifier);
  click(name.c_str());
  awaitSession();
  EXPECT_EQ(window_.windowHandle()->title(), (name + " – bufscope").c_str());
  QMenu* recent = action("Open Recent").menu();
  emit recent->aboutToShow();
  EXPECT_TRUE(recent->actions().first()->text().endsWith("<b>R&&D [*].bufscope"));
  EXPECT_EQ(recentFiles(), (QStringList{path(name), path("board.raw")}));
}

TEST_F(WindowTest, LoadingCanBeCancelledAndSaysWhyItFailed) {
  std::ofstream(scratch("notes.txt")) << "These are not the bytes of a session.\n";
  // Holds the worker, as a long analysis would.
  std::promise<void> cancelled;
  window_.document().runner().post({}, [&](std::shared_ptr<Session>&, const std::stop_token&) {
    cancelled.get_future().wait();
    return QueryRunner::Delivery();
  });
  drop(path("notes.txt"));
  EXPECT_TRUE(shows(window_, "Opening notes.txt"));
  press(Qt::Key_Escape);
  cancelled.set_value();
  ASSERT_TRUE(eventually([this] { return window_.document().runner().idle(); }));
  EXPECT_TRUE(shows(window_, "Recent sessions"));

  drop(path("notes.txt"));
  ASSERT_TRUE(eventually([this] { return shows(window_, "could not be opened"); }));
  EXPECT_TRUE(shows(window_, path("notes.txt")));
  click("Back to the start");
  EXPECT_TRUE(shows(window_, "Recent sessions"));
  EXPECT_TRUE(recentFiles().isEmpty());
}

TEST_F(WindowTest, ADamagedTimelineIsDerivedAfresh) {
  const std::filesystem::path file = record(example(3));
  Database(file, Database::Mode::Write).execute("UPDATE span_chunks SET spans = x'ffffffff'");
  open(file);
  EXPECT_NE(window_.workspace().session().value().path, file);
  EXPECT_EQ(overview().findings.at(0).count, 3U);
}

TEST_F(WindowTest, ExportsTheRunOrTheViewAndCancelsCleanly) {
  open(record(example(20)));
  const auto exported = [this](const QString& entry, const std::string& name) {
    expectDialogs({choose(path(name))});
    action(entry).trigger();
    EXPECT_TRUE(eventually([&] { return action(entry).isEnabled(); }));
    EXPECT_TRUE(shows(window_, "Exported to"));
    return contentsOf(path(name));
  };
  const qsizetype rows = exported("Whole Run as CSV", "all.csv").count('\n');
  EXPECT_GT(rows, static_cast<qsizetype>(overview().summary.calls));
  const qsizetype rowsInView = exported("Visible Range as CSV", "some.csv").count('\n');
  EXPECT_GT(rowsInView, 1);
  EXPECT_LT(rowsInView, rows);
  EXPECT_TRUE(QJsonDocument::fromJson(exported("Whole Run as Perfetto", "all.json")).isObject());
  EXPECT_TRUE(exported("Findings as HTML", "all.html").contains("<svg"));
  EXPECT_FALSE(QImage::fromData(exported("Visible Range as PNG", "view.png")).isNull());

  // This one begins only once Cancel has been pressed, so that it cannot end before.
  const QStringList files = QDir(path("")).entryList();
  const QByteArray kept = contentsOf(path("some.csv"));
  TaskBar::Task task = exportTask(*window_.workspace().session(),
                                  {.format = ExportFormat::Csv, .destination = path("some.csv")});
  std::promise<void> pressed;
  task.work = [&pressed, work = task.work](const TaskBar::Progress& progress) {
    pressed.get_future().wait();
    work(progress);
  };
  window_.findChild<TaskBar*>()->start(task);
  EXPECT_FALSE(action("Whole Run as CSV").isEnabled());
  click("Cancel");
  pressed.set_value();
  ASSERT_TRUE(eventually([this] { return shows(window_, "Cancelled"); }));
  EXPECT_EQ(contentsOf(path("some.csv")), kept);
  EXPECT_EQ(QDir(path("")).entryList(), files);
}

TEST_F(WindowTest, AtFirstStartLeavesRoomForItsTitleBar) {
  const MainWindow first;
  EXPECT_LE(first.height() + 40, first.screen()->availableSize().height());
}

TEST_F(WindowTest, WorksByKeyboardAndRemembersItsLayout) {
  open(record(example(40)));
  auto* timeline = window_.findChild<TimelineView*>();
  auto* tabs = window_.findChild<QTabWidget*>();
  EXPECT_EQ(window_.size(), QSize(1280, 720));
  EXPECT_EQ(window_.focusWidget(), timeline);

  const auto selected = [this] {
    return overview().finding(window_.document().selection().finding)->severity;
  };
  EXPECT_EQ(selected(), Severity::Error);
  press(Qt::Key_F6, Qt::ShiftModifier);
  EXPECT_EQ(window_.focusWidget()->accessibleName(), "1 error");
  press(Qt::Key_Tab);
  press(Qt::Key_Return);
  EXPECT_EQ(selected(), Severity::Warning);
  click("1 error");
  EXPECT_EQ(selected(), Severity::Error);

  press(Qt::Key_F6);
  EXPECT_EQ(window_.focusWidget(), timeline);
  press(Qt::Key_F6);
  EXPECT_TRUE(tabs->isAncestorOf(window_.focusWidget()));
  for (int i = 0; i < 4; ++i) press(Qt::Key_F6);
  EXPECT_EQ(window_.focusWidget(), timeline);

  expectDialogs({[](QWidget& dialog) {
    for (const char* text : {"Zoom In", "Run Again", "Shift+F6"}) EXPECT_TRUE(shows(dialog, text));
    QTest::keyClick(&dialog, Qt::Key_Escape);
  }});
  press(Qt::Key_Question);

  for (int tab = 0; tab < tabs->count(); ++tab) {
    tabs->setCurrentIndex(tab);
    awaitSession();
    EXPECT_THAT(nameless(window_), testing::IsEmpty()) << tabs->tabText(tab).toStdString();
    // A screen of 1366×768, less a title bar and a panel.
    EXPECT_EQ(window_.minimumSizeHint().expandedTo({1346, 688}), QSize(1346, 688));
  }

  auto* splitter = window_.findChild<QSplitter*>();
  splitter->setSizes({1, 0});
  window_.close();
  const MainWindow next;
  EXPECT_EQ(next.findChild<QTabWidget*>()->currentIndex(), tabs->currentIndex());
  EXPECT_EQ(next.findChild<QSplitter*>()->saveState(), splitter->saveState());
  window_.show();
  action("Reset Layout").trigger();
  EXPECT_EQ(tabs->currentIndex(), 0);
  EXPECT_GT(splitter->sizes().last(), 0);
}

}  // namespace
}  // namespace bufscope
