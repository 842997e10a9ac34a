#include "app/gui/launch/launch.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <QSettings>
#include <QStandardPaths>
#include <algorithm>

#include "app/gui/launch/drivers.h"
#include "app/gui/launch/inheritance.h"
#include "app/gui/launch/shell_words.h"
#include "model/data/error.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr const char* kHistoryKey = "launches";
constexpr qsizetype kLaunchesKept = 12;

[[noreturn]] void refuseLaunch(const QString& reason) { throw Error(reason.toStdString()); }

QStringList toQtList(const std::vector<std::string>& words) {
  QStringList list;
  for (const std::string& word : words) list << toQt(word);
  return list;
}

std::vector<std::string> toStdList(const QStringList& list) {
  std::vector<std::string> words;
  words.reserve(list.size());
  for (const QString& word : list) words.push_back(word.toStdString());
  return words;
}

Launch launchOfCommand(const std::vector<std::string>& command, const std::string& directory) {
  const QStringList words = toQtList(command);
  return {.program = words.value(0), .arguments = words.mid(1), .directory = toQt(directory)};
}

CaptureSettings captureSettingsOf(const Launch& launch) {
  CaptureSettings capture = simplified(launch.capture);
  if (capture.check == wire::Checks().level) capture.check.reset();
  return capture;
}

/// The user's come last, so that they win.
QStringList addedEnvironment(const Launch& launch) {
  return driverEnvironment(launch.driver) + launch.environment;
}

std::vector<std::string> wholeEnvironment(const Launch& launch) {
  QStringList added = addedEnvironment(launch);
  // As cd would.
  if (!launch.directory.isEmpty()) added.prepend("PWD=" + QDir(launch.directory).absolutePath());
  std::vector<std::string> entries = inheritedEnvironment();
  for (const std::string& entry : toStdList(added)) {
    const std::string prefix = entry.substr(0, entry.find('=') + 1);
    std::erase_if(entries, [&prefix](const std::string& old) { return old.starts_with(prefix); });
    entries.push_back(entry);
  }
  return entries;
}

bool isPlainScript(const QString& file) {
  return file.endsWith(".py") && !QFileInfo(file).isExecutable();
}

void checkProgram(const Launch& launch) {
  const QString& program = launch.program;
  if (program.isEmpty()) refuseLaunch("Choose the program to run.");
  const QDir directory(launch.directory);
  const QFileInfo file(directory, program);
  if (file.isFile() && isPlainScript(file.filePath()))
    refuseLaunch("For a Python script, write python3 here and the script in Arguments.");
  if (!program.contains('/')) {
    QStringList folders;
    for (const QString& entry : toQtList(wholeEnvironment(launch))) {
      if (!entry.startsWith("PATH=")) continue;
      for (const QString& folder : entry.section('=', 1).split(':'))
        folders << directory.absoluteFilePath(folder);
    }
    if (!QStandardPaths::findExecutable(program, folders).isEmpty()) return;
    if (file.isFile()) refuseLaunch("Write ./" + program + " for the one in the directory.");
  }
  if (!file.exists()) {
    refuseLaunch((program.contains('/')
                      ? "There is no file " + QDir::cleanPath(file.absoluteFilePath())
                      : "There is no program " + program + " in PATH") +
                 (program.contains(' ') ? ". Arguments go in their own field." : "."));
  }
  if (!file.isFile()) refuseLaunch(program + " is not a program but a folder or a device.");
  if (!file.isExecutable()) refuseLaunch(program + " is not executable. Try chmod +x on it.");
}

}  // namespace

Launch Launch::ofFile(const QString& file) {
  return isPlainScript(file) ? Launch{"python3", {file}} : Launch{file};
}

Launch Launch::of(const Summary& summary) {
  Launch launch = launchOfCommand(summary.argv, summary.directory);
  launch.capture = {.check = checkLevelNamed(summary.check),
                    .emulated = summary.emulated,
                    .snapshots = summary.snapshots};
  return launch;
}

Launch Launch::of(const RecordOptions& options) {
  Launch launch = launchOfCommand(options.command, options.directory);
  launch.capture = options.capture;
  if (!options.environment) return launch;

  launch.environment = toQtList(*options.environment);
  for (const QString& driver : installedDrivers())
    if (launch.environment.contains(driverEnvironment(driver).constFirst())) launch.driver = driver;
  const QStringList implied =
      toQtList(wholeEnvironment({.directory = launch.directory, .driver = launch.driver}));
  launch.environment.removeIf([&implied](const QString& entry) { return implied.contains(entry); });
  return launch;
}

CaptureSettings simplified(CaptureSettings capture) {
  if (capture.check == wire::CheckLevel::Access) capture.emulated = false;
  return capture;
}

QStringList argumentsOf(const CaptureSettings& capture) { return toQtList(capture.arguments()); }

void checkLaunch(const Launch& launch) {
  if (!launch.directory.isEmpty()) {
    const QFileInfo directory(launch.directory);
    if (!directory.isDir()) refuseLaunch("There is no directory " + launch.directory + '.');
    if (!directory.isExecutable()) refuseLaunch("You may not enter " + launch.directory + '.');
  }
  const QRegularExpression assignment("^[A-Za-z_][A-Za-z0-9_]*=");
  for (const QString& entry : launch.environment) {
    if (!entry.contains(assignment))
      refuseLaunch("The environment needs NAME=value on each line, not “" + entry + "”.");
  }
  prepareDriver(launch.driver);
  checkProgram(launch);
}

RecordOptions recordOptionsOf(const Launch& launch) {
  return {.command = toStdList(QStringList{launch.program} + launch.arguments),
          .capture = captureSettingsOf(launch),
          .directory = launch.directory.toStdString(),
          .environment = wholeEnvironment(launch)};
}

QString commandLineOf(const Launch& launch) {
  QStringList parts;
  if (!launch.directory.isEmpty())
    parts << "cd" << quoteWord(QDir(launch.directory).absolutePath()) << "&&";
  for (const QString& entry : addedEnvironment(launch)) {
    // A shell takes it for an assignment only if the name is bare.
    parts << quoteWord(entry.section('=', 0, 0)) + '=' + quoteWord(entry.section('=', 1));
  }
  parts << joinWords(QStringList{"bufscope", "run"} + argumentsOf(captureSettingsOf(launch)) +
                     QStringList{"--", launch.program} + launch.arguments);
  return parts.join(' ');
}

Launch readLaunch(const QSettings& settings) {
  return {.program = settings.value("program").toString(),
          .arguments = settings.value("arguments").toStringList(),
          .directory = settings.value("directory").toString(),
          .environment = settings.value("environment").toStringList(),
          .driver = settings.value("driver").toString(),
          .capture = {.check = checkLevelNamed(settings.value("check").toString().toStdString()),
                      .emulated = settings.value("emulated").toBool(),
                      .snapshots = settings.value("snapshots").toUInt()}};
}

void writeLaunch(QSettings& settings, const Launch& launch) {
  settings.setValue("program", launch.program);
  settings.setValue("arguments", launch.arguments);
  settings.setValue("directory", launch.directory);
  settings.setValue("environment", launch.environment);
  settings.setValue("driver", launch.driver);
  settings.setValue("check", toQt(checkLevelName(launch.capture.check)));
  settings.setValue("emulated", launch.capture.emulated);
  settings.setValue("snapshots", launch.capture.snapshots);
}

QList<Launch> launchHistory() {
  QList<Launch> history;
  QSettings settings;
  const int count = std::min<int>(settings.beginReadArray(kHistoryKey), kLaunchesKept);
  for (int i = 0; i < count; ++i) {
    settings.setArrayIndex(i);
    history << readLaunch(settings);
  }
  return history;
}

void rememberLaunch(const Launch& launch) {
  QList<Launch> history = launchHistory();
  history.removeIf([&launch](const Launch& old) { return old.program == launch.program; });
  history.prepend(launch);
  QSettings settings;
  settings.beginWriteArray(kHistoryKey);
  for (int i = 0; i < std::min(history.size(), kLaunchesKept); ++i) {
    settings.setArrayIndex(i);
    writeLaunch(settings, history.at(i));
  }
  settings.endArray();
}

}  // namespace bufscope
