#pragma once

#include <QMainWindow>
#include <filesystem>
#include <functional>

#include "app/gui/commands.h"
#include "app/gui/launch/connection.h"
#include "app/gui/workspace.h"

class QLabel;
class QStackedWidget;

namespace bufscope {

class Inspector;
class ManualWindow;
class NoticePage;
class TopBar;
class WelcomePage;

/// Shows a workspace, and carries out the user's commands on it, asking before a capture is lost.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();
  ~MainWindow() override;

  Workspace& workspace() { return workspace_; }
  Document& document() { return workspace_.document(); }

  /// Once the user has let go of what the window holds, opens a file, or starts and watches a run.
  void openFile(const std::filesystem::path& file);
  void record(const RecordOptions& options);

  /// Closes without a question, as soon as no session is being recorded or written. A capture that
  /// is not saved goes into the cache folder, and among the recent sessions.
  void quitWhenIdle();

 signals:
  void captureRescued(const QString& file);
  void closed();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void connectCommands();
  void connectWorkspace();
  void showPhase();
  void showWait();
  void showLink();
  void showFailure(const Workspace::Failure& failure);
  void updateCommands();
  void movePaneFocus(int direction);
  void showManual(const QString& page);

  void launch(const Launch& initial, const QString& caution = {});
  void connectToBoard(const Connection& initial);
  void editLaunch();
  void runAgain();
  void runComparingAll();
  /// False if the user cancelled.
  bool saveAs();
  void exportAs(const Commands::Export& kind);
  void compareWithFile();
  void compareWithPrevious();
  /// "lidar" for lidar.bufscope or for a run of that program.
  QString sessionName();

  /// Asks what to do with a capture that would be lost. If it has to be stopped or saved first, the
  /// answer is false and `retry` is called when that is done.
  bool mayLeaveCapture(const std::function<void()>& retry);
  void leaveCaptureThen(const std::function<void()>& next);
  void rescueCapture();

  Workspace workspace_;
  Commands commands_{this};
  std::function<void()> whenIdle_;
  bool quitting_ = false;
  bool rescuing_ = false;

  Inspector* inspector_;
  TopBar* topBar_;
  QLabel* linkBanner_;
  WelcomePage* welcome_;
  NoticePage* notice_;
  QStackedWidget* pages_;
  TaskBar* tasks_;
  ManualWindow* manual_ = nullptr;
};

}  // namespace bufscope
