#pragma once

#include "app/gui/launch/launch.h"
#include "app/gui/launch/run_dialog.h"

namespace bufscope {

/// Sets up a run on this machine.
class LaunchDialog : public RunDialog {
 public:
  LaunchDialog(QWidget* parent, const Launch& initial, const QString& caution = {});

  /// Throws Error if the arguments cannot be split.
  Launch launch() const;

 private:
  bool isBlank() const override;
  QString commandLine() const override { return commandLineOf(launch()); }
  void verify() const override { checkLaunch(launch()); }
  void remember() const override { rememberLaunch(launch()); }

  void fill(const Launch& launch);
  void chooseProgram();

  QList<Launch> history_ = launchHistory();
  CaptureSettings capture_;  ///< As filled in, for what has no field.
  QComboBox* program_;
  QLineEdit* arguments_;
  QLineEdit* directory_;
  QPlainTextEdit* environment_;
  QComboBox* driver_;
};

}  // namespace bufscope
