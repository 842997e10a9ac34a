#include <QApplication>
#include <QIcon>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "app/gui/appearance.h"
#include "app/gui/launch/inheritance.h"
#include "app/gui/main_window.h"
#include "app/gui/paths.h"
#include "app/gui/png_export.h"
#include "app/gui/signal_watcher.h"
#include "app/options/invocation.h"
#include "model/data/error.h"
#include "model/session/temporary_session.h"

namespace bufscope {
namespace {

constexpr const char* kWithoutWindow =
    "Without a window, use `bufscope check`, `record`, `report` or `export`.";

int fail(const std::string& message) {
  std::fprintf(stderr, "bufscope: %s\n", message.c_str());
  return kFailureStatus;
}

void requireDisplay() {
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
    if (!qEnvironmentVariableIsEmpty(name)) return;
  throw Error(std::string("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. ") +
              kWithoutWindow);
}

/// What must be undone if Qt cannot start.
std::shared_ptr<Recording> earlyRecording;

/// Qt aborts, after a page of advice, if it cannot reach the display.
void failOnFatalMessage(QtMsgType type, const QMessageLogContext& /*context*/,
                        const QString& /*message*/) {
  if (type != QtFatalMsg) return;
  SignalWatcher::relayTo(nullptr);
  earlyRecording.reset();
  std::_Exit(fail(std::string("cannot open the display. ") + kWithoutWindow));
}

/// Qt is given no arguments, or it would take those of the program, such as -style, for its own.
std::unique_ptr<QApplication> startQt() {
  static std::string name = "bufscope";
  static std::array<char*, 2> arguments{name.data(), nullptr};
  static int count = 1;
  const QtMessageHandler previous = qInstallMessageHandler(failOnFatalMessage);
  auto application = std::make_unique<QApplication>(count, arguments.data());
  qInstallMessageHandler(previous);
  QApplication::setOrganizationName("bufscope");
  setUpAppearance();
  return application;
}

int runExport(const Invocation& invocation) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  // A desktop's theme plugin may insist on a display.
  qunsetenv("QT_QPA_PLATFORMTHEME");
  const auto application = startQt();
  exportPng(invocation);
  return 0;
}

/// A failure of what the command line asked for is also told there. Later ones are only shown.
void reportFirstOutcome(MainWindow& window, QObject& listener, int& status) {
  Workspace& workspace = window.workspace();
  QObject::connect(&workspace, &Workspace::loadingProgressed, &listener, [&] { window.show(); });
  QObject::connect(&workspace, &Workspace::savingFailed, &listener,
                   [&](const QString& message) { status = fail(message.toStdString()); });
  QObject::connect(&workspace, &Workspace::phaseEntered, &listener, [&] {
    using Of = Workspace::Failure::Of;
    if (workspace.phase() == Workspace::Phase::Showing) return window.show();
    const Workspace::Failure& failure = workspace.failure();
    // With no run at all, it is a later launch that has failed.
    if (workspace.phase() == Workspace::Phase::Failed &&
        (failure.what != Of::Starting || workspace.run())) {
      if (failure.what == Of::Reading) return;
      status = fail(failure.message.toStdString());
      // These leave nothing to look at.
      if (failure.what == Of::Opening) QApplication::exit();
      if (failure.what == Of::Starting) window.quitWhenIdle();
    }
    workspace.disconnect(&listener);
  });
}

int runWindow(const Invocation& invocation) {
  requireDisplay();
  rememberEnvironment();
  RecordOptions options = invocation.record;
  options.live = true;
  const std::shared_ptr<LinkWatch> link = LinkWatch::attachTo(options);
  if (invocation.action == Action::Run) {
    // Before Qt, so that a refusal costs no window and the program does not wait for one.
    earlyRecording = std::make_shared<Recording>(options, invocation.output);
    if (!earlyRecording->detourNotice().empty())
      std::fprintf(stderr, "bufscope: %s\n", earlyRecording->detourNotice().c_str());
    SignalWatcher::relayTo(earlyRecording.get());
    SignalWatcher::installHandlers();
  }
  const auto application = startQt();
  QApplication::setWindowIcon(applicationIcon());
  applyTheme(savedTheme());

  MainWindow window;
  window.workspace().setStandingOptions(invocation.record);
  QStringList suppressionFiles;
  for (const std::string& file : invocation.report.suppressionFiles)
    suppressionFiles << fromPath(std::filesystem::absolute(file));
  if (!suppressionFiles.isEmpty()) window.document().giveSuppressionFiles(suppressionFiles);
  QObject::connect(&window, &MainWindow::closed, &window, [] { QApplication::exit(); });
  QObject::connect(&window, &MainWindow::captureRescued, &window, [](const QString& file) {
    std::fprintf(stderr, "bufscope: the unsaved capture is in %s\n", qPrintable(file));
  });
  const SignalWatcher watcher;
  QObject::connect(&watcher, &SignalWatcher::received, &window, [&](int signal, bool relayed) {
    if (signal == SIGTERM || !relayed) window.quitWhenIdle();
  });

  if (earlyRecording)
    window.workspace().watch(std::move(earlyRecording), options, !invocation.output.empty(), link);
  else if (!invocation.session.empty())
    window.workspace().open(invocation.session);
  int status = 0;
  QObject listener;
  const Workspace::Phase phase = window.workspace().phase();
  if (phase != Workspace::Phase::Empty) reportFirstOutcome(window, listener, status);
  // A file gets its window once it has opened, or is seen to take long.
  if (phase != Workspace::Phase::Loading) window.show();
  QApplication::exec();
  return status;
}

int run(const Invocation& invocation) {
  if (invocation.action == Action::Open || invocation.action == Action::Run)
    return runWindow(invocation);
  if (invocation.action == Action::Export && invocation.exported.format == "png")
    return runExport(invocation);
  return fail("this command needs no window: give it to bufscope, not bufscope-gui");
}

}  // namespace
}  // namespace bufscope

int main(int argc, char** argv) {
  const auto parsed = bufscope::parseCommandLine(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  bufscope::TemporarySession::removeOnSignals();
  try {
    return bufscope::run(std::get<bufscope::Invocation>(parsed));
  } catch (const std::exception& error) {
    return bufscope::fail(error.what());
  }
}
