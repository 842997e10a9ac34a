#include <gmock/gmock.h>

#include <QImage>
#include <QProcess>
#include <fstream>

#include "model/session/open.h"
#include "tests/views/example_run.h"

namespace bufscope {
namespace {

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

TEST_F(GuiProgramTest, RescuesAnUnsavedCaptureWhenTerminated) {
  start({"run", "--no-probe", "--", "sh", "-c", "\"$0\" --frames 1 && exec sleep 1000",
         EXAMPLE_PROGRAM},
        true);
  ASSERT_TRUE(process_.waitForReadyRead(-1));
  process_.terminate();
  EXPECT_EQ(status(), 0);
  const std::filesystem::path rescued =
      std::filesystem::path(std::getenv("XDG_CACHE_HOME")) / "bufscope/unsaved/sh.bufscope";
  EXPECT_THAT(process_.readAllStandardError().toStdString(), testing::HasSubstr(rescued));
  EXPECT_GT(openSession(rescued)->summary().calls, 0U);
  std::filesystem::remove(rescued);
}

}  // namespace
}  // namespace bufscope
