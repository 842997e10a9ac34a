#pragma once

#include <QDialog>

#include "app/gui/launch/launch.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace bufscope {

/// Sets up a run. It can be accepted only with one that could start, and remembers that.
class LaunchDialog : public QDialog {
 public:
  /// A `caution` stands above the fields.
  LaunchDialog(QWidget* parent, const Launch& initial, const QString& caution = {});

  /// Throws Error if the arguments cannot be split.
  Launch launch() const;
  void accept() override;

 private:
  void layOut(const QString& caution);
  void fill(const Launch& launch);
  void chooseProgram();
  void chooseDirectory();
  /// Brings the command line and the message up to date, and says whether all is well.
  bool review();

  QList<Launch> history_ = launchHistory();
  QStringList otherOptions_;
  QComboBox* program_;
  QLineEdit* arguments_;
  QLineEdit* directory_;
  QPlainTextEdit* environment_;
  QComboBox* driver_;
  QComboBox* check_;
  QCheckBox* emulated_;
  QPlainTextEdit* commandLine_;
  QPushButton* copy_;
  QLabel* problem_;
  QPushButton* launch_ = nullptr;
};

}  // namespace bufscope
