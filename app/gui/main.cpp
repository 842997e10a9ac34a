#include <QApplication>
#include <QIcon>
#include <QScreen>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "app/gui/appearance.h"
#include "app/gui/main_window.h"
#include "app/gui/png_export.h"
#include "app/gui/signal_watcher.h"
#include "app/options/invocation.h"
#include "model/data/error.h"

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

int runWindow(const Invocation& invocation) {
  requireDisplay();
  if (invocation.action == Action::Run) {
    // Before Qt and our handlers, so that the program inherits the environment and the signal
    // dispositions that we were given.
    RecordOptions options = invocation.record;
    options.live = true;
    earlyRecording = std::make_shared<Recording>(options, invocation.output);
    SignalWatcher::relayTo(earlyRecording.get());
  }
  const auto application = startQt();
  QApplication::setWindowIcon(applicationIcon());
  applyTheme(savedTheme());

  MainWindow window;
  window.resize(QSize(1600, 960).boundedTo(window.screen()->availableSize()));
  QObject::connect(&window, &MainWindow::closed, &window, [] { QApplication::exit(); });
  const SignalWatcher watcher;
  QObject::connect(&watcher, &SignalWatcher::received, &window, [&](int signal, bool relayed) {
    if (signal == SIGTERM || !relayed) window.quitWhenIdle();
  });

  int status = 0;
  if (earlyRecording) {
    QObject::connect(&window, &MainWindow::runFailed, &window, [&](const QString& message) {
      status = fail(message.toStdString());
      // A program that never started leaves nothing to look at.
      if (message.startsWith("cannot run ")) window.quitWhenIdle();
    });
    window.watch(std::move(earlyRecording), !invocation.output.empty());
    window.show();
  } else if (!invocation.session.empty()) {
    QObject::connect(&window, &MainWindow::presentable, &window, &QWidget::show);
    QObject::connect(&window, &MainWindow::openingFailed, &window, [&](const QString& message) {
      // A file that the user chooses later fails in the window.
      if (window.filesOpened() > 1) return;
      status = fail(message.toStdString());
      QApplication::exit();
    });
    window.openFile(invocation.session);
  } else {
    window.show();
  }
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
  try {
    return bufscope::run(std::get<bufscope::Invocation>(parsed));
  } catch (const std::exception& error) {
    return bufscope::fail(error.what());
  }
}
