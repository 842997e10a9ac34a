#include "tests/views/example_run.h"

#include <QApplication>
#include <QProcess>
#include <QSettings>
#include <QStandardPaths>
#include <QTest>
#include <array>

#include "app/gui/appearance.h"
#include "model/database/inspection.h"
#include "model/database/sqlite.h"
#include "model/session/recording.h"

namespace bufscope {
namespace {

class QtEnvironment : public testing::Environment {
  void TearDown() override { delete QApplication::instance(); }
};

const testing::Environment* const kEnvironment =
    testing::AddGlobalTestEnvironment(new QtEnvironment);

}  // namespace

ExampleRun::ExampleRun() {
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.filePath("settings"));
  qputenv("XDG_CONFIG_HOME", scratch("settings").c_str());
}

void ExampleRun::SetUpTestSuite() {
  if (QApplication::instance()) return;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qunsetenv("QT_QPA_PLATFORMTHEME");
  qputenv("OCL_ICD_VENDORS", "pocl.icd");
  QStandardPaths::setTestModeEnabled(true);
  static std::string name = "views_test";
  static std::array<char*, 2> arguments{name.data(), nullptr};
  static int count = 1;
  new QApplication(count, arguments.data());
  QApplication::setOrganizationName("bufscope");
  setUpAppearance();
  // Fills the driver's kernel cache, or a slow build would add a note.
  QProcess::execute(EXAMPLE_PROGRAM, {"--frames", "1"});
}

std::vector<std::string> ExampleRun::example(int frames, bool fixed) {
  std::vector<std::string> command{EXAMPLE_PROGRAM, "--frames", std::to_string(frames)};
  if (fixed) command.emplace_back("--fixed");
  return command;
}

bool ExampleRun::eventually(const std::function<bool()>& condition) {
  constexpr int kGiveUpMs = 120'000;
  return QTest::qWaitFor(condition, kGiveUpMs);
}

std::filesystem::path ExampleRun::scratch(const std::string& name) const {
  return std::filesystem::path(folder_.path().toStdString()) / name;
}

std::filesystem::path ExampleRun::record(const std::vector<std::string>& command) const {
  Recording recording({command}, scratch("recorded.bufscope"));
  recording.run();
  recording.keep();
  // Notes on speed come and go with the machine's load.
  Database database(recording.file(), Database::Mode::Write);
  database.execute("DELETE FROM findings WHERE severity = 'note'");
  schema::storeChecksums(database);
  return recording.file();
}

}  // namespace bufscope
