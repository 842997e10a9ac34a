#pragma once

#include <QMainWindow>
#include <filesystem>
#include <functional>
#include <memory>

#include "app/gui/live_run.h"
#include "views/shared/document.h"

class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace bufscope {

class EmptyState;
class Inspector;

/// Opens, watches and saves sessions, and shows the inspector or the reason why not.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();
  ~MainWindow() override;

  Document& document() { return document_; }

  void openFile(const std::filesystem::path& file);
  int filesOpened() const { return filesOpened_; }
  void watch(std::shared_ptr<Recording> recording, bool hasOutput);
  /// Closes without a question, as soon as no session is being recorded or written.
  void quitWhenIdle();

 signals:
  /// openFile() has something to show: the session, or the progress of a long analysis.
  void presentable();
  void openingFailed(const QString& message);
  /// A watched run left no session, or none in the file that was asked for.
  void runFailed(const QString& message);
  void closed();

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  void addActions();
  void updateState();
  void showNotice(const QString& heading, const QString& advice);
  void showStart();
  void showProgress(double fraction);
  void showFailure(const QString& message);
  void chooseFile();
  bool chooseDestination();
  /// Asks what to do with a capture that would be lost. If it has to be stopped or saved first, the
  /// answer is false and `retry` is called when that is done.
  bool mayLeaveCapture(const std::function<void()>& retry);

  Document document_;
  std::unique_ptr<LiveRun> run_;
  std::function<void()> whenIdle_;
  int filesOpened_ = 0;
  bool loading_ = false;
  bool readable_ = false;  ///< The document has opened, and nothing has failed since.
  bool quitting_ = false;

  QStackedWidget* pages_;
  Inspector* inspector_;
  EmptyState* notice_;
  QProgressBar* progress_;
  QPushButton* openButton_;
  QPushButton* cancelButton_;
  QAction* open_ = nullptr;
  QAction* save_ = nullptr;
  QAction* stop_ = nullptr;
};

}  // namespace bufscope
