#include "app/gui/launch/run_dialog.h"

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

#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {

RunDialog::RunDialog(QWidget* parent, const QString& title, const QString& caution)
    : QDialog(parent),
      column_(new QVBoxLayout(this)),
      grid_(new QGridLayout),
      check_(new QComboBox),
      emulated_(new QCheckBox(
          "E&mulate a non-coherent driver, so that bugs that need a board happen here")),
      keepsSnapshots_(new QCheckBox(
          "&Keep snapshots: the session then holds buffer contents and kernel source")),
      commandLine_(codeField(4)),
      copy_(new QPushButton("Cop&y")),
      problem_(paragraphLabel(TextRole::Body)) {
  setWindowTitle(title);
  check_->addItem("Calls: what the calls alone prove", "calls");
  check_->addItem("Contents: also host writes without a map", "contents");
  check_->addItem("Access: also the line of each invalid host access; emulates", "access");
  check_->addItem("Kernels: contents, and the kernels' own loads and stores", "kernels");
  emulated_->setAccessibleName("Emulate a non-coherent driver");
  keepsSnapshots_->setAccessibleName("Keep snapshots");
  connect(keepsSnapshots_, &QCheckBox::toggled, this, &RunDialog::review);
  commandLine_->setReadOnly(true);
  commandLine_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  copy_->setAccessibleName("Copy the command line");
  connect(emulated_, &QCheckBox::toggled, this, &RunDialog::review);
  connect(copy_, &QPushButton::clicked, this, [this] {
    QGuiApplication::clipboard()->setText(
        commandLine_->document()->toRawText().replace(QChar::ParagraphSeparator, '\n'));
  });

  column_->setContentsMargins(20, 18, 20, 16);
  column_->setSpacing(14);
  if (!caution.isEmpty()) {
    QLabel* label = paragraphLabel(TextRole::Body);
    label->setObjectName("caution");
    label->setText(caution);
    column_->addWidget(label);
  }
  column_->addLayout(grid_);
  column_->addStretch();
  grid_->setHorizontalSpacing(10);
  grid_->setVerticalSpacing(8);
  grid_->setColumnStretch(1, 1);
  grid_->setColumnMinimumWidth(1, 470);
}

QString RunDialog::withHomeExpanded(const QString& path) {
  return path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path;
}

QPlainTextEdit* RunDialog::codeField(int lines) {
  auto* field = new QPlainTextEdit;
  field->setFont(fontFor(TextRole::Code));
  field->setTabChangesFocus(true);
  field->setFixedHeight(lines * field->fontMetrics().lineSpacing() + 16);
  return field;
}

QLineEdit* RunDialog::argumentsField() {
  auto* field = new QLineEdit;
  field->setPlaceholderText("Quoted as in a shell, but with no variables, wildcards or pipes");
  field->setMaxLength(1 << 21);
  return field;
}

QComboBox* RunDialog::historyField(const QString& name) {
  auto* field = new QComboBox;
  field->setEditable(true);
  field->setInsertPolicy(QComboBox::NoInsert);
  // It would turn a typed name into a longer one from the history.
  field->setCompleter(nullptr);
  // Enter on a typed name also picks its entry, which must not undo what else the user has typed.
  field->setDuplicatesEnabled(true);
  field->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  field->lineEdit()->setAccessibleName(name);
  return field;
}

void RunDialog::addRow(QString text, QWidget* field, QPushButton* button) {
  constexpr int kRowHeight = 28;
  QLabel* label = labels_[field] = plainLabel(TextRole::Body);
  label->setText(text);
  label->setBuddy(field);
  label->setFixedHeight(kRowHeight);
  field->setAccessibleName(text.remove('&'));
  field->setMinimumHeight(std::max(field->minimumHeight(), kRowHeight));
  grid_->addWidget(label, rows_, 0, Qt::AlignTop);
  grid_->addWidget(field, rows_, 1, 1, button ? 1 : 2);
  if (button) {
    button->setAutoDefault(false);
    grid_->addWidget(button, rows_, 2, Qt::AlignTop);
  }
  ++rows_;

  if (auto* line = qobject_cast<QLineEdit*>(field))
    connect(line, &QLineEdit::textChanged, this, &RunDialog::review);
  else if (auto* choice = qobject_cast<QComboBox*>(field))
    connect(choice, &QComboBox::currentTextChanged, this, &RunDialog::review);
  else if (auto* lines = qobject_cast<QPlainTextEdit*>(field); lines && !lines->isReadOnly())
    connect(lines, &QPlainTextEdit::textChanged, this, &RunDialog::review);
}

void RunDialog::showRow(QWidget* field, bool shown) {
  field->setVisible(shown);
  labels_.value(field)->setVisible(shown);
}

QPushButton* RunDialog::browseButton(const QString& name, const std::function<void()>& choose) {
  auto* button = new QPushButton("Browse…");
  button->setAccessibleName("Browse for the " + name);
  connect(button, &QPushButton::clicked, this, choose);
  return button;
}

QPushButton* RunDialog::folderButton(const QString& name, QLineEdit* field) {
  return browseButton(name, [this, name, field] {
    const QString folder = QFileDialog::getExistingDirectory(this, "Choose the " + name,
                                                             withHomeExpanded(field->text()));
    if (!folder.isEmpty()) field->setText(folder);
  });
}

void RunDialog::finishForm(const QString& deed) {
  addRow("&Check", check_);
  grid_->addWidget(emulated_, rows_++, 1, 1, 2);
  grid_->addWidget(keepsSnapshots_, rows_++, 1, 1, 2);
  grid_->setRowMinimumHeight(rows_++, 4);
  addRow("Command li&ne", commandLine_, copy_);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Cancel)->setAccessibleName("Cancel");
  start_ = buttons->addButton(deed, QDialogButtonBox::AcceptRole);
  start_->setAccessibleName(QString(deed).remove('&'));
  connect(buttons, &QDialogButtonBox::accepted, this, &RunDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  problem_->setObjectName("problem");
  problem_->setFixedHeight(2 * problem_->fontMetrics().lineSpacing() + 4);
  auto* foot = new QHBoxLayout;
  column_->addLayout(foot);
  foot->addWidget(problem_, 1);
  foot->addWidget(buttons);
  start_->setDefault(true);
}

std::optional<wire::CheckLevel> RunDialog::check() const {
  return checkLevelNamed(check_->currentData().toString().toStdString());
}

CaptureSettings RunDialog::withChecks(CaptureSettings capture) const {
  capture.check = check();
  capture.emulated = emulated_->isChecked();
  capture.snapshots = keepsSnapshots_->isChecked() ? snapshots_ : 0;
  return capture;
}

void RunDialog::setChecks(const CaptureSettings& capture,
                          std::optional<wire::CheckLevel> otherwise) {
  check_->setCurrentIndex(
      check_->findData(toQt(checkLevelName(capture.check ? capture.check : otherwise))));
  emulated_->setChecked(capture.emulated || capture.check == wire::CheckLevel::Access);
  snapshots_ = capture.snapshots != 0 ? capture.snapshots : kUsualSnapshots;
  keepsSnapshots_->setChecked(capture.snapshots != 0);
}

bool RunDialog::review() {
  const bool implied = check() == wire::CheckLevel::Access;
  if (emulated_->isEnabled() == implied) {
    const QSignalBlocker quiet(emulated_);
    emulated_->setEnabled(!implied);
    emulated_->setChecked(implied);
  }
  QString line;
  QString problem;
  try {
    if (!isBlank()) line = commandLine();
    verify();
  } catch (const std::runtime_error& error) {
    problem = QString::fromUtf8(error.what());
  }
  commandLine_->setPlainText(line);
  copy_->setEnabled(!line.isEmpty());
  problem_->setText(isBlank() ? QString() : problem);
  start_->setEnabled(problem.isEmpty());
  return problem.isEmpty();
}

void RunDialog::accept() {
  if (!review()) return;
  remember();
  QDialog::accept();
}

}  // namespace bufscope
