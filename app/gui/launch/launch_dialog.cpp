#include "app/gui/launch/launch_dialog.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "app/gui/launch/drivers.h"
#include "app/gui/launch/shell_words.h"

namespace bufscope {

LaunchDialog::LaunchDialog(QWidget* parent, const Launch& initial, const QString& caution)
    : RunDialog(parent, "Launch a Program", caution),
      program_(historyField("Program")),
      arguments_(argumentsField()),
      directory_(new QLineEdit),
      environment_(codeField(3)),
      driver_(new QComboBox) {
  program_->lineEdit()->setPlaceholderText("A path, or a name in PATH");
  for (const Launch& earlier : std::as_const(history_)) program_->addItem(earlier.program);
  directory_->setPlaceholderText("The one that bufscope was started in");
  environment_->setPlaceholderText("NAME=value, one on each line, added to bufscope's own");
  driver_->addItem("Default: whichever the program finds", QString());
  for (const QString& driver : installedDrivers())
    driver_->addItem(QString("%1 (%2.icd)").arg(driverTitle(driver), driver), driver);

  addRow("&Program", program_, browseButton("program", [this] { chooseProgram(); }));
  addRow("&Arguments", arguments_);
  addRow("&Directory", directory_, folderButton("directory", directory_));
  addRow("&Environment", environment_);
  addRow("D&river", driver_);
  finishForm("&Launch");
  fill(initial);
  connect(program_, &QComboBox::currentIndexChanged, this, [this](int index) {
    if (index >= 0 && index < history_.size()) fill(history_.at(index));
  });
  program_->setFocus();
}

void LaunchDialog::fill(const Launch& launch) {
  capture_ = launch.capture;
  {
    const QSignalBlocker quiet(program_);
    program_->setCurrentIndex(program_->findText(launch.program));
  }
  program_->setEditText(launch.program);
  arguments_->setText(joinWords(launch.arguments));
  directory_->setText(launch.directory);
  environment_->setPlainText(launch.environment.join('\n'));
  driver_->setCurrentIndex(std::max(driver_->findData(launch.driver), 0));
  setChecks(launch.capture, wire::Checks().level);
  review();
}

Launch LaunchDialog::launch() const {
  QStringList environment;
  for (const QString& line : environment_->toPlainText().split('\n'))
    if (!line.trimmed().isEmpty()) environment << line.trimmed();
  return {.program = withHomeExpanded(program_->currentText().trimmed()),
          .arguments = splitWords(arguments_->text()),
          .directory = withHomeExpanded(directory_->text().trimmed()),
          .environment = environment,
          .driver = driver_->currentData().toString(),
          .capture = withChecks(capture_)};
}

bool LaunchDialog::isBlank() const { return program_->currentText().trimmed().isEmpty(); }

void LaunchDialog::chooseProgram() {
  const QDir directory(withHomeExpanded(directory_->text()));
  const QString file = QFileDialog::getOpenFileName(
      this, "Choose the Program", directory.filePath(withHomeExpanded(program_->currentText())));
  if (file.isEmpty()) return;
  const Launch chosen = Launch::ofFile(file);
  program_->setEditText(chosen.program);
  if (!chosen.arguments.isEmpty()) arguments_->setText(joinWords(chosen.arguments));
}

}  // namespace bufscope
