#include "app/gui/main_window.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolBar>
#include <chrono>

#include "app/gui/appearance.h"
#include "model/session/open.h"
#include "views/inspector.h"
#include "views/shared/empty_state.h"
#include "views/shared/text.h"
#include "views/summary/summary_text.h"
#include "views/timeline/timeline_input.h"

namespace bufscope {
namespace {

constexpr const char* kFileFilter = "Sessions (*.bufscope);;All files (*)";
/// An analysis that ends sooner shows no progress.
constexpr std::chrono::milliseconds kPatience{400};

std::filesystem::path toPath(const QString& name) { return QFile::encodeName(name).toStdString(); }

int ask(QWidget* parent, QMessageBox::Icon icon, const QString& text,
        QMessageBox::StandardButtons buttons) {
  QMessageBox box(icon, "bufscope", text, buttons, parent);
  box.setTextFormat(Qt::PlainText);
  return box.exec();
}

/// Keeps the letters typed in an open menu from the timeline's single-letter shortcuts.
class MenuKeyGuard : public QObject {
 public:
  explicit MenuKeyGuard(QMenu& menu) : QObject(&menu) { menu.installEventFilter(this); }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride) return false;
    event->accept();
    return true;
  }
};

void addThemeMenu(QMenu& parent) {
  QMenu* menu = parent.addMenu("&Theme");
  auto* group = new QActionGroup(menu);
  for (const auto& [name, choice] :
       {std::pair{"&System", ThemeChoice::System}, std::pair{"&Light", ThemeChoice::Light},
        std::pair{"&Dark", ThemeChoice::Dark}}) {
    QAction* action = group->addAction(menu->addAction(name));
    action->setCheckable(true);
    action->setChecked(choice == savedTheme());
    QObject::connect(action, &QAction::triggered, menu, [chosen = choice] {
      saveTheme(chosen);
      applyTheme(chosen);
    });
  }
}

}  // namespace

MainWindow::MainWindow()
    : pages_(new QStackedWidget),
      inspector_(new Inspector(document_)),
      notice_(new EmptyState),
      progress_(new QProgressBar),
      openButton_(new QPushButton("Open…")),
      cancelButton_(new QPushButton("Cancel")) {
  progress_->setFixedWidth(320);
  notice_->addControl(progress_);
  notice_->addControl(cancelButton_);
  notice_->addControl(openButton_);
  pages_->addWidget(notice_);
  pages_->addWidget(inspector_);
  setCentralWidget(pages_);
  addActions();

  connect(openButton_, &QPushButton::clicked, this, &MainWindow::chooseFile);
  connect(cancelButton_, &QPushButton::clicked, this, &MainWindow::showStart);
  connect(&document_, &Document::failed, this, &MainWindow::showFailure);
  connect(&document_, &Document::overviewChanged, this, &MainWindow::updateState);
  connect(&document_, &Document::opened, this, [this] {
    readable_ = true;
    const bool wasLoading = std::exchange(loading_, false);
    updateState();
    if (wasLoading) emit presentable();
  });
  showStart();
}

MainWindow::~MainWindow() {
  // The views go before the document that they refer to.
  delete takeCentralWidget();
}

void MainWindow::addActions() {
  QMenu* file = menuBar()->addMenu("&File");
  const auto add = [&](const QString& text, const QKeySequence& key, auto act) {
    QAction* action = file->addAction(text);
    action->setShortcut(key);
    connect(action, &QAction::triggered, this, act);
    return action;
  };
  open_ = add("&Open…", QKeySequence::Open, [this] { chooseFile(); });
  save_ = add("&Save As…", QKeySequence::Save, [this] { chooseDestination(); });
  stop_ = add("S&top", QKeySequence("Ctrl+."), [this] { run_->stop(); });
  stop_->setToolTip("Interrupt the program, as Ctrl+C does");
  file->addSeparator();
  add("&Quit", QKeySequence("Ctrl+Q"), [this] { close(); });

  QMenu* view = menuBar()->addMenu("&View");
  view->addActions(inspector_->timelineInput().actions());
  view->addSeparator();
  addThemeMenu(*view);
  for (QMenu* menu : findChildren<QMenu*>()) new MenuKeyGuard(*menu);

  // The buttons share the menus' row, since a small screen needs its height for lanes.
  auto* tools = new QToolBar;
  tools->addActions({inspector_->timelineInput().followAction(), stop_, save_, open_});
  menuBar()->setNativeMenuBar(false);
  menuBar()->setCornerWidget(tools);
}

void MainWindow::updateState() {
  const Overview& overview = *document_.overview();
  const bool busy = run_ && run_->busy();
  const bool shown = readable_ && (overview.summary.calls > 0 || overview.summary.finished);
  open_->setEnabled(!busy);
  save_->setEnabled(run_ && !busy && run_->hasSession());
  stop_->setEnabled(run_ && run_->recording());
  inspector_->timelineInput().followAction()->setEnabled(shown && !overview.summary.finished);
  progress_->setVisible(loading_);
  cancelButton_->setVisible(loading_);
  openButton_->setVisible(!loading_ && !busy);

  const QString program = programText(overview);
  const QString unsaved = run_ && !busy && run_->unsaved() ? " (not saved)" : "";
  setWindowTitle(program.isEmpty() ? "bufscope" : program + unsaved + " – bufscope");

  if (shown && pages_->currentWidget() != inspector_) {
    pages_->setCurrentWidget(inspector_);
    inspector_->setFocus();
  }
}

void MainWindow::showNotice(const QString& heading, const QString& advice) {
  readable_ = false;
  notice_->setText(heading, advice);
  pages_->setCurrentWidget(notice_);
  updateState();
}

void MainWindow::showStart() {
  loading_ = false;
  document_.close();
  showNotice("No session is open",
             "Open a saved session or a raw capture, or watch a program live with\n"
             "bufscope run -- PROGRAM");
}

void MainWindow::showProgress(double fraction) {
  if (!loading_) return;
  progress_->setRange(0, 100);
  progress_->setValue(static_cast<int>(fraction * 100));
  emit presentable();
}

void MainWindow::showFailure(const QString& message) {
  const bool wasLoading = std::exchange(loading_, false);
  // Closing now could outdate the job that keeps the session.
  if (!run_ || !run_->busy()) document_.close();
  showNotice(wasLoading ? "The file could not be opened" : "The session could not be read",
             message);
  if (wasLoading) emit openingFailed(message);
}

void MainWindow::openFile(const std::filesystem::path& file) {
  ++filesOpened_;
  loading_ = true;
  progress_->setRange(0, 0);
  document_.open([this, file](const std::stop_token& stop) {
    const auto start = std::chrono::steady_clock::now();
    const auto report = [this, start, stop](double fraction) {
      if (std::chrono::steady_clock::now() - start < kPatience) return;
      QMetaObject::invokeMethod(
          this,
          [this, stop, fraction] {
            if (!stop.stop_requested()) showProgress(fraction);
          },
          Qt::QueuedConnection);
    };
    return openSession(file, {stop, report});
  });
  run_.reset();
  showNotice("Opening " + toQt(file.filename().string()), {});
}

void MainWindow::watch(std::shared_ptr<Recording> recording, bool hasOutput) {
  run_ = std::make_unique<LiveRun>(std::move(recording), hasOutput, document_);
  connect(run_.get(), &LiveRun::recordingFailed, this, [this](const QString& message) {
    showNotice("Nothing was recorded", message);
    emit runFailed(message);
  });
  connect(run_.get(), &LiveRun::savingFailed, this, [this](const QString& message) {
    emit runFailed(message);
    if (quitting_) return;
    whenIdle_ = {};
    ask(this, QMessageBox::Warning, "The session was not saved: " + message, QMessageBox::Ok);
  });
  // Queued, since what waits may destroy the run.
  connect(
      run_.get(), &LiveRun::changed, this,
      [this] {
        updateState();
        if (whenIdle_ && run_ && !run_->busy()) std::exchange(whenIdle_, {})();
      },
      Qt::QueuedConnection);
  showNotice("Waiting for the first OpenCL call",
             "The program is running. Its timeline appears here as soon as it uses OpenCL.");
}

void MainWindow::chooseFile() {
  const QString name = QFileDialog::getOpenFileName(this, "Open", {}, kFileFilter);
  if (name.isEmpty()) return;
  const auto proceed = [this, name] { openFile(toPath(name)); };
  if (mayLeaveCapture(proceed)) proceed();
}

bool MainWindow::chooseDestination() {
  QFileDialog dialog(this, "Save As", {}, kFileFilter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("bufscope");
  dialog.selectFile(programText(*document_.overview()) + ".bufscope");
  if (dialog.exec() != QDialog::Accepted) return false;
  run_->saveAs(toPath(dialog.selectedFiles().constFirst()));
  return true;
}

bool MainWindow::mayLeaveCapture(const std::function<void()>& retry) {
  if (!run_) return true;
  if (run_->recording() && !quitting_) {
    if (ask(this, QMessageBox::NoIcon, "The program is still running. Stop it?",
            QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
      return false;
    run_->stop();
  }
  if (run_->busy()) {
    whenIdle_ = retry;
    return false;
  }
  if (quitting_ || !run_->unsaved()) return true;

  const int answer = ask(this, QMessageBox::NoIcon, "This capture is not saved. Save it?",
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  if (answer == QMessageBox::Save && chooseDestination()) whenIdle_ = retry;
  return answer == QMessageBox::Discard;
}

void MainWindow::quitWhenIdle() {
  quitting_ = true;
  for (QDialog* dialog : findChildren<QDialog*>()) dialog->reject();
  // Once those dialogs have returned, as one of them may be inside closeEvent().
  QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(mayLeaveCapture([this] { close(); }));
  if (event->isAccepted()) emit closed();
}

}  // namespace bufscope
