#include <gmock/gmock.h>

#include <QAction>
#include <QApplication>
#include <QFileDialog>
#include <QImage>
#include <QMessageBox>
#include <QProcess>
#include <QPushButton>
#include <QTimer>
#include <csignal>
#include <fstream>

#include "app/gui/main_window.h"
#include "model/session/open.h"
#include "tests/views/example_run.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

constexpr int kEndless = 1'000'000;

class WindowTest : public ExampleRun {
 protected:
  void watchUntilAFinding(const std::filesystem::path& output) {
    window_.show();
    window_.watch(std::make_shared<Recording>(
                      RecordOptions{.command = example(kEndless), .live = true}, output),
                  !output.empty());
    ASSERT_TRUE(eventually([this] { return !overview().findings.empty(); }));
  }

  const Overview& overview() { return *window_.document().overview(); }

  QAction& action(const QString& name) const {
    for (QAction* each : window_.findChildren<QAction*>())
      if (each->text().remove('&').startsWith(name)) return *each;
    throw std::runtime_error("no such action");
  }

  void stop() {
    action("Stop").trigger();
    ASSERT_TRUE(eventually(
        [this] { return action("Save As").isEnabled() && overview().summary.finished; }));
  }

  /// Closes the window, answering its question and choosing `destination` if it asks for a file.
  void closeAnswering(QMessageBox::StandardButton answer,
                      const std::filesystem::path& destination = {}) {
    QTimer user;
    QObject::connect(&user, &QTimer::timeout, [&] {
      QWidget* modal = QApplication::activeModalWidget();
      if (auto* box = qobject_cast<QMessageBox*>(modal)) box->button(answer)->click();
      if (auto* files = qobject_cast<QFileDialog*>(modal)) {
        if (QWidget* focused = files->focusWidget()) focused->clearFocus();
        files->selectFile(destination.c_str());
        static_cast<QDialog*>(files)->accept();
      }
    });
    user.start(10);
    window_.close();
  }

  MainWindow window_;
};

TEST_F(WindowTest, FollowsALiveRunUntilTheUserMovesAndKeepsIt) {
  watchUntilAFinding(scratch("kept.bufscope"));
  auto* timeline = window_.findChild<TimelineView*>();
  const Time seen = timeline->range().to;
  ASSERT_TRUE(eventually([&] { return timeline->range().to > seen; }));

  action("Zoom In").trigger();
  const TimeRange chosen = timeline->range();
  const std::uint64_t calls = overview().summary.calls;
  ASSERT_TRUE(eventually([&] { return overview().summary.calls > calls; }));
  EXPECT_FALSE(action("Follow").isChecked());

  stop();
  EXPECT_EQ(timeline->range(), chosen);
  EXPECT_TRUE(window_.close());
  EXPECT_EQ(openSession(scratch("kept.bufscope"))->summary().calls, overview().summary.calls);
}

TEST_F(WindowTest, AsksBeforeLosingACapture) {
  watchUntilAFinding({});
  stop();
  closeAnswering(QMessageBox::Cancel);
  EXPECT_TRUE(window_.isVisible());

  closeAnswering(QMessageBox::Save, scratch("saved.bufscope"));
  ASSERT_TRUE(eventually([this] { return !window_.isVisible(); }));
  EXPECT_EQ(openSession(scratch("saved.bufscope"))->summary().signal, SIGINT);
}

class GuiProgramTest : public ExampleRun {
 protected:
  void start(const QStringList& arguments, bool withDisplay) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (!withDisplay) {
      for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    }
    // The offscreen platform warns of what it does not support.
    environment.insert("QT_LOGGING_RULES", "*.warning=false");
    process_.setProcessEnvironment(environment);
    process_.start(GUI_PROGRAM, arguments);
  }

  int status() {
    EXPECT_TRUE(process_.waitForFinished(-1));
    EXPECT_EQ(process_.exitStatus(), QProcess::NormalExit);
    return process_.exitCode();
  }

  void expectRefusal(const QStringList& arguments, bool withDisplay, const std::string& cause) {
    start(arguments, withDisplay);
    EXPECT_EQ(status(), 2);
    const std::string message = process_.readAllStandardError().toStdString();
    EXPECT_THAT(message, testing::MatchesRegex("bufscope: [^\n]*\n"));
    EXPECT_THAT(message, testing::HasSubstr(cause));
  }

  QString path(const std::string& name) const { return scratch(name).c_str(); }

  QProcess process_;
};

TEST_F(GuiProgramTest, RefusesWithOneMessage) {
  std::ofstream(scratch("notes.txt")) << "These are not the bytes of a session.\n";
  expectRefusal({path("notes.txt")}, true, "notes.txt");
  expectRefusal({"run", "--", path("missing")}, true, "missing");
  expectRefusal({"run", "-o", path("no/folder"), "--", EXAMPLE_PROGRAM}, true, "no/folder");
  expectRefusal({"run", "--", EXAMPLE_PROGRAM}, false, "no display");
}

TEST_F(GuiProgramTest, ExportsWithoutADisplay) {
  const QString session = record(example(10)).c_str();
  start({"export", session, "--format", "png", "-o", path("timeline.png")}, false);
  EXPECT_EQ(status(), 0);
  const QImage image(path("timeline.png"));
  EXPECT_EQ(image.width(), 1600);

  expectRefusal({"export", session, "--format", "png", "-o", path("no/folder.png")}, false,
                "cannot write");
  expectRefusal(
      {"export", session, "--format", "png", "-o", path("timeline.png"), "--buffer", "99"}, false,
      "no buffer 99");
  EXPECT_EQ(QImage(path("timeline.png")), image);
}

TEST_F(GuiProgramTest, KeepsTheSessionWhenTerminated) {
  start({"run", "-o", path("kept.bufscope"), "--", "sh", "-c",
         "\"$0\" --frames 3 && exec sleep 1000", EXAMPLE_PROGRAM},
        true);
  // The example prints its result as it exits.
  ASSERT_TRUE(process_.waitForReadyRead(-1));
  process_.terminate();
  EXPECT_EQ(status(), 0);
  const Summary summary = openSession(scratch("kept.bufscope"))->summary();
  EXPECT_TRUE(summary.finished);
  EXPECT_GT(summary.calls, 0U);
}

}  // namespace
}  // namespace bufscope
