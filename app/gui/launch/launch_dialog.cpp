#include "app/gui/launch/launch_dialog.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTextDocument>

#include "app/gui/launch/drivers.h"
#include "app/gui/launch/shell_words.h"
#include "model/data/error.h"
#include "views/shared/labels.h"

namespace bufscope {
namespace {

QString withHomeExpanded(const QString& path) {
  return path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path;
}

QPlainTextEdit* codeField(int lines) {
  auto* field = new QPlainTextEdit;
  field->setFont(fontFor(TextRole::Code));
  field->setTabChangesFocus(true);
  field->setFixedHeight(lines * field->fontMetrics().lineSpacing() + 16);
  return field;
}

}  // namespace

LaunchDialog::LaunchDialog(QWidget* parent, const Launch& initial, const QString& caution)
    : QDialog(parent),
      program_(new QComboBox),
      arguments_(new QLineEdit),
      directory_(new QLineEdit),
      environment_(codeField(3)),
      driver_(new QComboBox),
      check_(new QComboBox),
      emulated_(
          new QCheckBox("E&mulate a non-coherent driver, so that a board's bugs happen here")),
      commandLine_(codeField(4)),
      copy_(new QPushButton("Cop&y")),
      problem_(paragraphLabel(TextRole::Body)) {
  setWindowTitle("Launch a Program");
  program_->setEditable(true);
  program_->setInsertPolicy(QComboBox::NoInsert);
  // It would turn a typed name into a longer one from the history.
  program_->setCompleter(nullptr);
  program_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  program_->lineEdit()->setPlaceholderText("A path, or a name in PATH");
  program_->lineEdit()->setAccessibleName("Program");
  for (const Launch& earlier : std::as_const(history_)) program_->addItem(earlier.program);
  arguments_->setPlaceholderText("Quoted as in a shell, but with no variables, wildcards or pipes");
  arguments_->setMaxLength(1 << 21);
  directory_->setPlaceholderText(QDir::currentPath());
  environment_->setPlaceholderText("NAME=value, one on each line, added to bufscope's own");
  driver_->addItem("Default: whichever the program finds", QString());
  for (const QString& driver : installedDrivers())
    driver_->addItem(QString("%1 (%2.icd)").arg(driverTitle(driver), driver), driver);
  check_->addItem("Calls: what the calls alone prove", "calls");
  check_->addItem("Contents: also writes outside a map (default)", "contents");
  check_->addItem("Access: also the line of each stray load or store; emulates", "access");
  emulated_->setAccessibleName("Emulate a non-coherent driver");
  commandLine_->setReadOnly(true);
  commandLine_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  layOut(caution);
  fill(initial);

  const auto changed = [this] { review(); };
  connect(program_, &QComboBox::editTextChanged, this, changed);
  for (QLineEdit* field : {arguments_, directory_})
    connect(field, &QLineEdit::textChanged, this, changed);
  connect(environment_, &QPlainTextEdit::textChanged, this, changed);
  for (QComboBox* choice : {driver_, check_})
    connect(choice, &QComboBox::currentIndexChanged, this, changed);
  connect(emulated_, &QCheckBox::toggled, this, changed);
  // Enter on a typed name also picks its entry, which must not undo what else the user has typed.
  program_->setDuplicatesEnabled(true);
  connect(program_, &QComboBox::currentIndexChanged, this, [this](int index) {
    if (index >= 0 && index < history_.size()) fill(history_.at(index));
  });
  connect(copy_, &QPushButton::clicked, this, [this] {
    QGuiApplication::clipboard()->setText(
        commandLine_->document()->toRawText().replace(QChar::ParagraphSeparator, '\n'));
  });
  review();
  program_->setFocus();
}

void LaunchDialog::layOut(const QString& caution) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(20, 18, 20, 16);
  column->setSpacing(14);
  if (!caution.isEmpty()) {
    QLabel* label = paragraphLabel(TextRole::Body);
    label->setObjectName("caution");
    label->setText(caution);
    column->addWidget(label);
  }

  auto* grid = new QGridLayout;
  column->addLayout(grid);
  grid->setHorizontalSpacing(10);
  grid->setVerticalSpacing(8);
  grid->setColumnStretch(1, 1);
  grid->setColumnMinimumWidth(1, 470);
  int row = 0;
  const auto addRow = [&](QString text, QWidget* field, QPushButton* button = nullptr) {
    QLabel* label = plainLabel(TextRole::Body);
    label->setText(text);
    label->setBuddy(field);
    label->setFixedHeight(28);
    field->setAccessibleName(text.remove('&'));
    field->setMinimumHeight(std::max(field->minimumHeight(), 28));
    grid->addWidget(label, row, 0, Qt::AlignTop);
    grid->addWidget(field, row, 1, 1, button ? 1 : 2);
    if (button) {
      button->setAutoDefault(false);
      grid->addWidget(button, row, 2, Qt::AlignTop);
    }
    ++row;
  };
  const auto browser = [this](const QString& name, void (LaunchDialog::*choose)()) {
    auto* button = new QPushButton("Browse…");
    button->setAccessibleName(name);
    connect(button, &QPushButton::clicked, this, choose);
    return button;
  };
  addRow("&Program", program_, browser("Browse for the program", &LaunchDialog::chooseProgram));
  addRow("&Arguments", arguments_);
  addRow("&Directory", directory_,
         browser("Browse for the directory", &LaunchDialog::chooseDirectory));
  addRow("&Environment", environment_);
  addRow("D&river", driver_);
  addRow("&Check", check_);
  grid->addWidget(emulated_, row++, 1, 1, 2);
  grid->setRowMinimumHeight(row++, 4);
  copy_->setAccessibleName("Copy the command line");
  addRow("Command li&ne", commandLine_, copy_);
  column->addStretch();

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Cancel)->setAccessibleName("Cancel");
  launch_ = buttons->addButton("&Launch", QDialogButtonBox::AcceptRole);
  launch_->setAccessibleName("Launch");
  connect(buttons, &QDialogButtonBox::accepted, this, &LaunchDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  problem_->setObjectName("problem");
  problem_->setFixedHeight(2 * problem_->fontMetrics().lineSpacing() + 4);
  auto* foot = new QHBoxLayout;
  column->addLayout(foot);
  foot->addWidget(problem_, 1);
  foot->addWidget(buttons);
  launch_->setDefault(true);
}

void LaunchDialog::fill(const Launch& launch) {
  otherOptions_ = launch.otherOptions;
  {
    const QSignalBlocker quiet(program_);
    program_->setCurrentIndex(program_->findText(launch.program));
  }
  program_->setEditText(launch.program);
  arguments_->setText(joinWords(launch.arguments));
  directory_->setText(launch.directory);
  environment_->setPlainText(launch.environment.join('\n'));
  driver_->setCurrentIndex(std::max(driver_->findData(launch.driver), 0));
  const int level = check_->findData(launch.check);
  check_->setCurrentIndex(level < 0 ? check_->findData(Launch().check) : level);
  emulated_->setChecked(launch.emulated);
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
          .check = check_->currentData().toString(),
          .emulated = emulated_->isChecked(),
          .otherOptions = otherOptions_};
}

bool LaunchDialog::review() {
  const bool implied = check_->currentData() == "access";
  if (emulated_->isEnabled() == implied) {
    const QSignalBlocker quiet(emulated_);
    emulated_->setEnabled(!implied);
    emulated_->setChecked(implied);
  }
  QString line;
  QString problem;
  try {
    const Launch wanted = launch();
    if (!wanted.program.isEmpty()) line = commandLineOf(wanted);
    checkLaunch(wanted);
  } catch (const Error& error) {
    problem = QString::fromUtf8(error.what());
  }
  commandLine_->setPlainText(line);
  copy_->setEnabled(!line.isEmpty());
  // An empty dialog is no mistake yet.
  problem_->setText(program_->currentText().isEmpty() ? QString() : problem);
  launch_->setEnabled(problem.isEmpty());
  return problem.isEmpty();
}

void LaunchDialog::accept() {
  if (!review()) return;
  rememberLaunch(launch());
  QDialog::accept();
}

void LaunchDialog::chooseProgram() {
  const QDir directory(withHomeExpanded(directory_->text()));
  const QString file = QFileDialog::getOpenFileName(
      this, "Choose the Program", directory.filePath(withHomeExpanded(program_->currentText())));
  if (!file.isEmpty()) program_->setEditText(file);
}

void LaunchDialog::chooseDirectory() {
  const QString folder = QFileDialog::getExistingDirectory(this, "Choose the Directory",
                                                           withHomeExpanded(directory_->text()));
  if (!folder.isEmpty()) directory_->setText(folder);
}

}  // namespace bufscope
