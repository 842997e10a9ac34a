#include "app/gui/main_window.h"

#include <algorithm>

#include <QBoxLayout>
#include <QCloseEvent>
#include <QDialog>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStandardPaths>

#include "app/gui/help.h"
#include "app/gui/launch/connect_dialog.h"
#include "app/gui/launch/launch_dialog.h"
#include "app/gui/manual/manual_window.h"
#include "app/gui/pages/notice_page.h"
#include "app/gui/pages/welcome_page.h"
#include "app/gui/paths.h"
#include "app/gui/prompts.h"
#include "app/gui/top_bar.h"
#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/session/open.h"
#include "views/inspector.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/summary/summary_text.h"

namespace bufscope {
namespace {

using Phase = Workspace::Phase;

constexpr const char* kGeometryKey = "window/geometry";
constexpr const char* kLayoutKey = "window/layout";

/// The title bar and borders, and on Wayland the panels, are not known before the window is shown.
constexpr QSize kRoomForFrame(20, 80);
constexpr const char* kCautionOnFile =
    "This command comes from the session's file, so read it before you launch it. A session "
    "does not hold the run's environment or driver.";

/// Empty unless it is one local file.
QString droppedFile(const QMimeData& data) {
  const QList<QUrl> urls = data.urls();
  return urls.size() == 1 ? urls.first().toLocalFile() : QString();
}

/// By its first bytes too, since on some disks each file is marked executable.
bool isProgram(const QString& name) {
  const QFileInfo info(name);
  QFile file(name);
  if (!info.isFile() || !file.open(QIODevice::ReadOnly)) return false;
  const QByteArray start = file.read(4);
  return start == "\177ELF" || name.endsWith(".py") ||
         (start.startsWith("#!") && info.isExecutable());
}

/// Where Tab would first land in it, or null.
QWidget* firstStopIn(QWidget& pane) {
  if (!pane.isVisible() || pane.visibleRegion().isEmpty()) return nullptr;
  const auto isStop = [](const QWidget* widget) {
    return widget->isVisible() && widget->isEnabled() &&
           (widget->focusPolicy() & Qt::TabFocus) != 0;
  };
  if (QWidget* proxy = pane.focusProxy(); proxy && isStop(proxy)) return proxy;
  if (isStop(&pane)) return &pane;
  for (QWidget* next = pane.nextInFocusChain(); next != &pane; next = next->nextInFocusChain())
    if (pane.isAncestorOf(next) && isStop(next)) return next;
  return nullptr;
}

}  // namespace

MainWindow::MainWindow()
    : inspector_(new Inspector(document())),
      topBar_(new TopBar(commands_, *inspector_)),
      linkBanner_(paragraphLabel(TextRole::Body)),
      welcome_(new WelcomePage(commands_.starts())),
      notice_(new NoticePage),
      pages_(new QStackedWidget),
      tasks_(new TaskBar) {
  setAcceptDrops(true);
  setMenuWidget(topBar_);
  pages_->addWidget(welcome_);
  pages_->addWidget(notice_);
  pages_->addWidget(inspector_);
  auto* centre = new QWidget;
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins({});
  column->setSpacing(0);
  linkBanner_->setObjectName("linkBanner");
  column->addWidget(linkBanner_);
  column->addWidget(pages_, 1);
  column->addWidget(tasks_);
  setCentralWidget(centre);

  const QSettings settings;
  if (!restoreGeometry(settings.value(kGeometryKey).toByteArray()))
    resize(QSize(1600, 960).boundedTo(screen()->availableSize() - kRoomForFrame));
  inspector_->restoreLayout(settings.value(kLayoutKey).toMap());

  connectCommands();
  connectWorkspace();
  showPhase();
}

MainWindow::~MainWindow() {
  // The views go before the document that they refer to.
  delete topBar_;
  delete takeCentralWidget();
}

void MainWindow::connectCommands() {
  const auto on = [this](QAction* action, auto act) {
    connect(action, &QAction::triggered, this, [act] { act(); });
  };
  on(commands_.launch, [this] { launch(launchHistory().value(0)); });
  on(commands_.connect, [this] { connectToBoard(connectionHistory().value(0)); });
  on(commands_.open, [this] {
    const QString name = chooseSession(this, "Open");
    if (!name.isEmpty()) openFile(toPath(name));
  });
  on(commands_.stop, [this] { workspace_.run()->stop(); });
  on(commands_.detach, [this] { workspace_.run()->detach(); });
  on(commands_.runAgain, [this] { runAgain(); });
  on(commands_.runComparingAll, [this] { runComparingAll(); });
  on(commands_.editLaunch, [this] { editLaunch(); });
  on(commands_.save, [this] { saveAs(); });
  for (const Commands::Export& kind : std::as_const(commands_.exports))
    on(kind.action, [this, kind] { exportAs(kind); });
  on(commands_.compare, [this] { compareWithFile(); });
  on(commands_.comparePrevious, [this] { compareWithPrevious(); });
  on(commands_.close, [this] { leaveCaptureThen([this] { workspace_.close(); }); });
  on(commands_.cancelLoading, [this] { workspace_.close(); });
  notice_->addAction(commands_.cancelLoading);
  on(commands_.quit, [this] { close(); });
  on(commands_.search, [this] { topBar_->searchBox()->setFocus(Qt::ShortcutFocusReason); });
  on(commands_.nextPane, [this] { movePaneFocus(1); });
  on(commands_.previousPane, [this] { movePaneFocus(-1); });
  on(commands_.resetLayout, [this] { inspector_->resetLayout(); });
  on(commands_.shortcuts, [this] { showShortcuts(this, topBar_->menus()); });
  on(commands_.manual, [this] { showManual("guide.md"); });
  on(commands_.rules, [this] {
    const Finding* selected = document().overview()->finding(document().selection().finding);
    showManual(selected ? rulePage(selected->rule) : "rules.md");
  });
  on(commands_.troubleshooting, [this] { showManual("troubleshooting.md"); });
  on(commands_.glossary, [this] { showManual("glossary.md"); });
  connect(&document(), &Document::manualRequested, this, &MainWindow::showManual);
  on(commands_.about, [this] { showAbout(this); });

  const auto openNamed = [this](const QString& file) { openFile(toPath(file)); };
  connect(topBar_, &TopBar::recentFileChosen, this, openNamed);
  connect(topBar_, &TopBar::recentFilesForgotten, welcome_, &WelcomePage::listRecentFiles);
  connect(welcome_, &WelcomePage::fileChosen, this, openNamed);
  connect(welcome_, &WelcomePage::exampleChosen, this,
          [this](const Launch& example) { record(recordOptionsOf(example)); });
  connect(tasks_, &TaskBar::busyChanged, this, &MainWindow::updateCommands);
}

void MainWindow::connectWorkspace() {
  connect(&workspace_, &Workspace::phaseEntered, this, &MainWindow::showPhase);
  connect(&workspace_, &Workspace::linkChanged, this, [this] {
    showLink();
    if (workspace_.phase() == Phase::AwaitingCalls) showWait();
    const std::optional<LinkStatus> link = workspace_.link();
    if (link && link->state == LinkStatus::State::Up && !link->text.empty())
      tasks_->tell(toQt(link->text));
  });
  connect(&workspace_, &Workspace::loadingProgressed, notice_, &NoticePage::setProgress);
  connect(&workspace_, &Workspace::changed, this, [this] {
    updateCommands();
    if (whenIdle_ && workspace_.run() && !workspace_.run()->busy()) std::exchange(whenIdle_, {})();
  });
  connect(&workspace_, &Workspace::runEnded, this, [this] {
    updateCommands();
    QAction* compare = workspace_.previous() ? commands_.comparePrevious : nullptr;
    if (commands_.runComparingAll->isEnabled())
      tasks_->tell("Contents were only sampled, so a small change may have been missed.",
                   commands_.runComparingAll, compare);
    else if (compare != nullptr)
      tasks_->tell("The run has ended.", compare);
  });
  connect(&workspace_, &Workspace::runSaved, this, [this] {
    const QString file = fromPath(workspace_.file());
    tasks_->tell("Saved as " + shortPath(file));
    if (rescuing_) emit captureRescued(file);
  });
  connect(&workspace_, &Workspace::savingFailed, this, [this](const QString& message) {
    if (quitting_) return;
    whenIdle_ = {};
    tasks_->dismiss();
    warn(this, "The session was not saved: " + message);
  });
}

void MainWindow::showPhase() {
  const Phase phase = workspace_.phase();
  if (phase == Phase::Loading) {
    notice_->display({.heading = "Opening " + fromPath(workspace_.file().filename()),
                      .choices = {commands_.cancelLoading},
                      .waiting = true});
  } else if (phase == Phase::AwaitingCalls) {
    showWait();
  } else if (phase == Phase::Failed) {
    showFailure(workspace_.failure());
  }
  QWidget* page = notice_;
  if (phase == Phase::Empty) page = welcome_;
  if (phase == Phase::Showing) page = inspector_;
  if (phase != Phase::Showing) tasks_->dismiss();
  pages_->setCurrentWidget(page);
  topBar_->setInspecting(page == inspector_);
  showLink();
  updateCommands();
  page->setFocus();
}

void MainWindow::showWait() {
  NoticePage::Notice notice{
      .heading = "Waiting for the first OpenCL call",
      .advice = "The program is running. Its timeline appears here as soon as it uses OpenCL.",
      .choices = {commands_.stop},
      .waiting = true};
  if (const auto link = workspace_.link(); link && link->state == LinkStatus::State::Connecting) {
    const RemoteOptions& remote = workspace_.options()->remote;
    notice.heading = "Connecting to " + toQt(remote.name());
    notice.advice = !link->text.empty() || remote.ssh.empty()
                        ? toQt(link->text)
                        : "If ssh needs a password, it asks in the terminal that started bufscope.";
  }
  notice_->display(notice);
}

void MainWindow::showLink() {
  const std::optional<LinkStatus> link = workspace_.link();
  const bool broken =
      link && (link->state == LinkStatus::State::Down || link->state == LinkStatus::State::GivenUp);
  linkBanner_->setText(broken ? asSentence(toQt(link->text)) : QString());
  linkBanner_->setVisible(broken && workspace_.phase() != Phase::Failed);
  if (broken) tasks_->dismiss();
}

void MainWindow::showFailure(const Workspace::Failure& failure) {
  using Of = Workspace::Failure::Of;
  NoticePage::Notice notice{.advice = asSentence(failure.message), .output = failure.output};
  if (failure.what == Of::Starting || failure.what == Of::Recording) {
    notice.heading =
        failure.what == Of::Starting ? "The program could not be started" : "Nothing was recorded";
    const RemoteOptions& remote = workspace_.options()->remote;
    if (remote.isSet() && failure.what == Of::Starting)
      notice.heading = "Could not start a run on " + toQt(remote.name());
    notice.choices = {commands_.editLaunch, commands_.runAgain, commands_.close};
  } else {
    notice.heading = failure.what == Of::Opening ? "The file could not be opened"
                                                 : "The session could not be read";
    notice.choices = {commands_.open, commands_.close};
  }
  notice_->display(notice);
}

void MainWindow::updateCommands() {
  const Phase phase = workspace_.phase();
  const Summary& summary = document().overview()->summary;
  const LiveRun* run = workspace_.run();
  const bool shown = phase == Phase::Showing;
  const bool atRest = workspace_.session().has_value();
  const bool runEnded = run && !run->busy() && run->hasSession();
  const bool repeatable = workspace_.options() || (shown && !summary.argv.empty());

  commands_.stop->setEnabled(run && run->recording());
  commands_.detach->setEnabled(shown && run && run->recording());
  commands_.runAgain->setEnabled(repeatable);
  commands_.runComparingAll->setEnabled(repeatable && summary.omits(Omission::SampledContents));
  commands_.editLaunch->setEnabled(repeatable);
  commands_.save->setEnabled(runEnded ||
                             ((run ? shown && run->recording() : atRest) && !tasks_->busy()));
  for (const Commands::Export& kind : std::as_const(commands_.exports))
    kind.action->setEnabled(atRest && !tasks_->busy());
  commands_.compare->setEnabled(atRest);
  commands_.comparePrevious->setEnabled(atRest && workspace_.previous());
  commands_.close->setEnabled(phase != Phase::Empty);
  commands_.cancelLoading->setEnabled(phase == Phase::Loading);
  commands_.search->setEnabled(shown);
  inspector_->followAction()->setEnabled(shown && !summary.finished);

  QString title = fromPath(workspace_.file().filename());
  if (title.isEmpty()) title = programText(*document().overview());
  if (runEnded && run->unsaved()) title += " (not saved)";
  // Qt would take [*] in a name for the place of its own mark.
  setWindowTitle(title.isEmpty() ? "bufscope" : title.replace("[*]", "[*][*]") + " – bufscope");
}

void MainWindow::movePaneFocus(int direction) {
  QList<QWidget*> panes{topBar_};
  panes << (pages_->currentWidget() == inspector_ ? inspector_->panes()
                                                  : QList<QWidget*>{pages_->currentWidget()});
  panes << tasks_;
  const QWidget* focused = focusWidget();
  const auto current = std::find_if(panes.begin(), panes.end(), [focused](const QWidget* pane) {
    return pane->isAncestorOf(focused);
  });
  const qsizetype count = panes.size();
  for (qsizetype step = 1; step <= count; ++step) {
    const qsizetype index = (current - panes.begin() + count + direction * step) % count;
    if (QWidget* stop = firstStopIn(*panes[index])) return stop->setFocus(Qt::TabFocusReason);
  }
}

void MainWindow::showManual(const QString& page) {
  if (!manual_) manual_ = new ManualWindow(this);
  manual_->showPage(page);
}

void MainWindow::openFile(const std::filesystem::path& file) {
  leaveCaptureThen([this, file] { workspace_.open(file); });
}

void MainWindow::record(const RecordOptions& options) {
  leaveCaptureThen([this, options] { workspace_.record(options); });
}

void MainWindow::launch(const Launch& initial, const QString& caution) {
  LaunchDialog dialog(this, initial, caution);
  if (dialog.exec() == QDialog::Accepted) record(recordOptionsOf(dialog.launch()));
}

void MainWindow::connectToBoard(const Connection& initial) {
  ConnectDialog dialog(this, initial);
  if (dialog.exec() == QDialog::Accepted) record(recordOptionsOf(dialog.connection()));
}

void MainWindow::editLaunch() {
  if (const auto& options = workspace_.options())
    return options->remote.isSet() ? connectToBoard(Connection::of(*options))
                                   : launch(Launch::of(*options));
  launch(Launch::of(document().overview()->summary), kCautionOnFile);
}

void MainWindow::runComparingAll() {
  if (auto options = workspace_.options()) {
    options->capture.budget = CheckBudget::whole();
    return record(*options);
  }
  Launch initial = Launch::of(document().overview()->summary);
  initial.capture.budget = CheckBudget::whole();
  launch(initial, kCautionOnFile);
}

void MainWindow::runAgain() {
  // A file may come from anyone, so its command never runs unseen.
  if (!workspace_.options()) return editLaunch();
  record(RecordOptions(*workspace_.options()));
}

QString MainWindow::sessionName() {
  QString name = workspace_.file().empty() ? programText(*document().overview())
                                           : fromPath(workspace_.file().stem());
  if (!name.isEmpty()) return name;
  // The window has not read the session yet.
  const auto& options = workspace_.options();
  return options && !options->command.empty() ? toQt(programName(options->command)) : "session";
}

bool MainWindow::saveAs() {
  const QString name = chooseDestination(this, "Save As", sessionName(), kSessionKind);
  if (name.isEmpty()) return false;
  if (LiveRun* run = workspace_.run(); run && run->recording()) {
    tasks_->start(saveSoFarTask(run->source(), name));
  } else if (run) {
    if (run->busy() || !run->hasSession()) return false;
    tasks_->tell("Saving as " + shortPath(name));
    run->saveAs(toPath(name));
  } else if (const auto session = workspace_.session()) {
    tasks_->start(saveTask(*session, name));
  }
  return true;
}

void MainWindow::exportAs(const Commands::Export& kind) {
  const FileKind file = kind.format == ExportFormat::Csv    ? FileKind{"Tables", "csv"}
                        : kind.format == ExportFormat::Html ? FileKind{"Reports", "html"}
                        : kind.format == ExportFormat::Png  ? FileKind{"Pictures", "png"}
                                                            : FileKind{"Perfetto traces", "json"};
  const QString name = chooseDestination(this, "Export", sessionName(), file);
  const auto session = workspace_.session();
  if (name.isEmpty() || !session) return;
  std::error_code ignored;
  for (const std::filesystem::path& own : {workspace_.file(), session->path}) {
    if (std::filesystem::equivalent(own, toPath(name), ignored))
      return warn(this, name + " is the session itself. Export to another file.");
  }
  tasks_->start(exportTask(
      *session, {kind.format, kind.visibleRange ? std::optional(document().range()) : std::nullopt,
                 name, document().overview(), &themeOf(palette())}));
}

void MainWindow::compareWithFile() {
  const QString name = chooseSession(this, "Compare With an Earlier Session");
  if (name.isEmpty()) return;
  inspector_->compareWith(
      QFileInfo(name).fileName(),
      [file = toPath(name), places = workspace_.symbols()](const std::stop_token& stop) {
        return openSession(file, {.stop = stop, .symbols = places});
      });
}

void MainWindow::compareWithPrevious() {
  tasks_->dismiss();
  if (const auto& previous = workspace_.previous()) {
    inspector_->compareWith("the previous run",
                            [before = *previous](const std::stop_token&) { return before.open(); });
  }
}

bool MainWindow::mayLeaveCapture(const std::function<void()>& retry) {
  // Only the last wish counts, and none may come true behind one of the questions below.
  whenIdle_ = {};
  LiveRun* run = workspace_.run();
  if (!run) return true;
  if (run->recording() && !quitting_) {
    const Leaving choice = askAboutRunning(this, workspace_.phase() == Phase::Showing);
    if (choice == Leaving::Cancel) return false;
    choice == Leaving::Stop ? run->stop() : run->detach();
  }
  if (run->busy()) {
    whenIdle_ = retry;
    return false;
  }
  if (!run->unsaved() || rescuing_) return true;
  if (quitting_) {
    rescueCapture();
    whenIdle_ = retry;
    return false;
  }
  const auto answer = askAboutUnsaved(this, sessionName());
  if (answer == QMessageBox::Save && saveAs()) {
    // The run may be idle again before the news comes that saving has failed.
    whenIdle_ = [run, retry] {
      if (!run->unsaved()) retry();
    };
  }
  return answer == QMessageBox::Discard;
}

void MainWindow::leaveCaptureThen(const std::function<void()>& next) {
  if (mayLeaveCapture([this, next] { leaveCaptureThen(next); })) next();
}

void MainWindow::rescueCapture() {
  rescuing_ = true;
  const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
                    "/bufscope/unsaved");
  folder.mkpath(".");
  workspace_.run()->saveAs(toPath(folder.filePath(sessionName() + ".bufscope")));
}

void MainWindow::quitWhenIdle() {
  quitting_ = true;
  for (QDialog* dialog : findChildren<QDialog*>()) dialog->reject();
  // Once those dialogs have returned, as one of them may be inside closeEvent().
  QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->ignore();
  if (tasks_->busy() && !quitting_ &&
      !confirm(this, "A file is still being written. Quit without it?", "&Quit"))
    return;
  if (!mayLeaveCapture([this] { close(); })) return;
  tasks_->cancel();
  QSettings settings;
  settings.setValue(kGeometryKey, saveGeometry());
  settings.setValue(kLayoutKey, inspector_->layoutState());
  event->accept();
  emit closed();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (droppedFile(*event->mimeData()).isEmpty()) return;
  // Never a move, after which the source would delete the file.
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  const QString file = droppedFile(*event->mimeData());
  if (file.isEmpty()) return;
  event->setDropAction(Qt::CopyAction);
  event->accept();
  // Later, since the source of the drag would wait for any dialog.
  QMetaObject::invokeMethod(
      this,
      [this, file] {
        if (!isProgram(file)) return openFile(toPath(file));
        for (const Launch& earlier : launchHistory())
          if (earlier.program == file) return launch(earlier);
        Launch dropped = Launch::ofFile(file);
        dropped.directory = QFileInfo(file).path();
        launch(dropped);
      },
      Qt::QueuedConnection);
}

}  // namespace bufscope
