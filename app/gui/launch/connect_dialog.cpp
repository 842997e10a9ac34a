#include "app/gui/launch/connect_dialog.h"

#include <QComboBox>
#include <QLayout>
#include <QLineEdit>
#include <QRegularExpression>

#include "app/gui/launch/shell_words.h"
#include "capture/link/token.h"
#include "views/shared/labels.h"

namespace bufscope {

ConnectDialog::ConnectDialog(QWidget* parent, const Connection& initial)
    : RunDialog(parent, "Connect to a Board"),
      way_(new QComboBox),
      hint_(paragraphLabel(TextRole::Small, QPalette::PlaceholderText)),
      board_(historyField("Board")),
      token_(new QLineEdit),
      program_(new QLineEdit),
      arguments_(argumentsField()),
      directory_(new QLineEdit),
      sysroot_(new QLineEdit) {
  way_->addItem("SSH: log in and start a program there", true);
  way_->addItem("TCP: take the capture from bufscope-target serve", false);
  hint_->setAlignment(Qt::AlignTop);
  hint_->setFixedHeight(2 * hint_->fontMetrics().lineSpacing() + 6);
  for (const Connection& earlier : std::as_const(history_)) board_->addItem(earlier.board);
  token_->setEchoMode(QLineEdit::Password);
  program_->setPlaceholderText("A path on the board, or a name in its PATH");
  directory_->setPlaceholderText("The home folder on the board");
  sysroot_->setPlaceholderText("For stripped binaries: a folder here with their debug files");
  checkLevels().insertItem(0, "Default: contents, unless the board was told otherwise", "");

  addRow("Connect &via", way_);
  addRow({}, hint_);
  addRow("&Board", board_);
  addRow("&Token", token_);
  addRow("&Program", program_);
  addRow("&Arguments", arguments_);
  addRow("&Directory", directory_);
  addRow("&Sysroot", sysroot_, folderButton("sysroot", sysroot_));
  finishForm("C&onnect");
  fill(initial);
  connect(way_, &QComboBox::currentIndexChanged, this, &ConnectDialog::showWay);
  connect(board_, &QComboBox::currentIndexChanged, this, [this](int index) {
    if (index >= 0 && index < history_.size()) fill(history_.at(index));
  });
  connect(board_->lineEdit(), &QLineEdit::textEdited, this, &ConnectDialog::takePastedCommand);
  if (overSsh() || isBlank())
    board_->setFocus();
  else
    token_->setFocus();
}

bool ConnectDialog::overSsh() const { return way_->currentData().toBool(); }

bool ConnectDialog::isBlank() const { return board_->currentText().trimmed().isEmpty(); }

void ConnectDialog::showWay() {
  const bool ssh = overSsh();
  hint_->setText(ssh ? "Your own ssh logs in, with its keys and configuration, and copies "
                       "bufscope-target to the board if it is missing."
                     : "On the board, run  bufscope-target serve -- ./app  and paste the command "
                       "that it prints into Board.");
  board_->lineEdit()->setPlaceholderText(ssh ? "As for ssh, such as pi@board" : "HOST:PORT");
  token_->setPlaceholderText(!filled_.tokenFile.isEmpty() ? "From " + filled_.tokenFile
                             : qEnvironmentVariableIsEmpty(link::kTokenVariable)
                                 ? "As the board printed it. It is not remembered."
                                 : QString("From ") + link::kTokenVariable);
  showRow(token_, !ssh);
  for (QLineEdit* field : {program_, arguments_, directory_}) showRow(field, ssh);
  layout()->activate();
  if (isVisible()) resize(width(), sizeHint().height());
}

void ConnectDialog::takePastedCommand(const QString& text) {
  static const QRegularExpression kPrinted(
      QString(R"(^\s*%1=(\S+) bufscope run --connect '?([^'\s]+)'?\s*$)")
          .arg(link::kTokenVariable));
  const QRegularExpressionMatch match = kPrinted.match(text);
  if (!match.hasMatch()) return;
  way_->setCurrentIndex(way_->findData(false));
  token_->setText(match.captured(1));
  board_->setEditText(match.captured(2));
}

void ConnectDialog::fill(const Connection& connection) {
  filled_ = connection;
  if (board_->currentIndex() < 0 || board_->itemText(board_->currentIndex()) != connection.board) {
    const QSignalBlocker quiet(board_);
    board_->setCurrentIndex(board_->findText(connection.board));
  }
  board_->setEditText(connection.board);
  way_->setCurrentIndex(way_->findData(connection.overSsh));
  token_->setText(connection.token);
  program_->setText(connection.launch.program);
  arguments_->setText(joinWords(connection.launch.arguments));
  directory_->setText(connection.launch.directory);
  sysroot_->setText(connection.sysroot);
  setChecks(connection.launch.capture, std::nullopt);
  showWay();
  review();
}

Connection ConnectDialog::connection() const {
  Connection connection{
      .overSsh = overSsh(),
      .board = board_->currentText().trimmed(),
      .sysroot = withHomeExpanded(sysroot_->text().trimmed()),
      .launch = {.capture = withChecks(overSsh() ? filled_.launch.capture : CaptureSettings())}};
  if (connection.overSsh) {
    connection.launch.program = program_->text().trimmed();
    connection.launch.arguments = splitWords(arguments_->text());
    connection.launch.directory = directory_->text().trimmed();
  } else {
    connection.token = token_->text().trimmed();
    connection.tokenFile = filled_.tokenFile;
  }
  return connection;
}

}  // namespace bufscope
