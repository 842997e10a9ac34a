#include "views/details/suppress_dialog.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <algorithm>

#include "model/data/wording.h"
#include "model/report/generated_suppressions.h"
#include "model/suppress/suppression_edit.h"
#include "model/suppress/suppression_file.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {

SuppressOffer offerFor(Session& session, const Overview& overview, const Finding& finding) {
  const Report report(session);
  const SourceRoot root(report, {});
  const QStringList& files = overview.suppressions.files;
  SuppressOffer offer{toQt(finding.title), files.isEmpty()
                                               ? toQt((root.path() / "bufscope.supp").string())
                                               : files.last()};
  const auto add = [&](const QString& words, const Subject& subject) {
    const std::string entry = entryFor(subject);
    const Suppression parsed = parseSuppression(entry, "the entry", 1);
    const auto covered =
        std::count_if(overview.findings.begin(), overview.findings.end(),
                      [&](const Finding& each) { return parsed.covers(report.subjectOf(each)); });
    offer.scopes.push_back({words, entry, static_cast<std::size_t>(covered)});
  };

  Subject subject = lastingSubjectOf(report, finding, root);
  const QString unit = subject.file.empty() ? "library or program" : "file";
  const bool hasUnit = !subject.file.empty() || !subject.module.empty();
  if (!subject.buffers.empty()) {
    add(!subject.function.empty() ? "On this &buffer, in this function"
        : hasUnit                 ? "On this &buffer, in this " + unit
                                  : "On this &buffer",
        subject);
  }
  subject.buffers.clear();
  if (!subject.function.empty()) add("In this f&unction", subject);
  subject.function.clear();
  if (hasUnit) add("&Anywhere in this " + unit, subject);
  add("&Everywhere", {.rule = subject.rule});
  return offer;
}

SuppressDialog::SuppressDialog(SuppressOffer offer, const Confirm& confirm, QWidget* parent)
    : QDialog(parent),
      offer_(std::move(offer)),
      scope_(new QButtonGroup(this)),
      reason_(new QLineEdit),
      file_(new QLineEdit(offer_.file)),
      entry_(paragraphLabel(TextRole::Code, QPalette::Text)),
      reach_(paragraphLabel(TextRole::Small, QPalette::PlaceholderText)),
      problem_(paragraphLabel(TextRole::Strong)) {
  setObjectName("suppressDialog");
  setWindowTitle("Suppress a Finding");
  setAttribute(Qt::WA_DeleteOnClose);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(18, 16, 18, 14);
  column->setSpacing(5);
  const auto addCaption = [column](const QString& text, QWidget* field) {
    QLabel* caption = plainLabel(TextRole::SmallStrong, QPalette::PlaceholderText);
    caption->setText(text);
    caption->setBuddy(field);
    column->addSpacing(8);
    column->addWidget(caption);
  };

  auto* title = new LineLabel(TextRole::Heading);
  column->addWidget(title);
  title->setLine(offer_.title);
  addCaption("Suppress this rule", nullptr);
  for (const SuppressOffer::Scope& scope : offer_.scopes) {
    const auto index = static_cast<int>(scope_->buttons().size());
    auto* choice = new QRadioButton(scope.words);
    choice->setObjectName(QString("suppressScope%1").arg(index));
    choice->setChecked(index == 0);
    scope_->addButton(choice, index);
    column->addWidget(choice);
  }

  addCaption("&Reason", reason_);
  reason_->setObjectName("suppressReason");
  reason_->setAccessibleName("Reason");
  reason_->setPlaceholderText("Why this is acceptable, for whoever reads the file");
  reason_->setMaxLength(500);
  column->addWidget(reason_);

  addCaption("Add it to this &file", file_);
  file_->setObjectName("suppressFile");
  file_->setAccessibleName("Suppression file");
  auto* browseButton = new QPushButton("Br&owse…");
  browseButton->setAutoDefault(false);
  auto* fileRow = new QHBoxLayout;
  fileRow->addWidget(file_, 1);
  fileRow->addWidget(browseButton);
  column->addLayout(fileRow);

  addCaption("The entry", nullptr);
  entry_->setObjectName("suppressEntry");
  entry_->setBackgroundRole(QPalette::Base);
  entry_->setAutoFillBackground(true);
  entry_->setMargin(8);
  entry_->setAlignment(Qt::AlignTop);
  entry_->setMinimumHeight(60);
  problem_->setObjectName("suppressProblem");
  column->addWidget(entry_, 1);
  column->addWidget(reach_);
  column->addWidget(problem_);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  confirm_ = buttons->addButton("&Suppress", QDialogButtonBox::AcceptRole);
  confirm_->setObjectName("suppressConfirm");
  column->addWidget(buttons);
  confirm_->setDefault(true);

  connect(scope_, &QButtonGroup::idToggled, this, &SuppressDialog::preview);
  connect(reason_, &QLineEdit::textChanged, this, &SuppressDialog::preview);
  connect(file_, &QLineEdit::textChanged, this, &SuppressDialog::preview);
  connect(browseButton, &QPushButton::clicked, this, &SuppressDialog::browse);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, [this, confirm] {
    confirm_->setEnabled(false);
    confirm(file(), line());
  });
  preview();
  reason_->setFocus();
  constexpr int kWidth = 540;
  resize(kWidth, heightForWidth(kWidth));
}

std::string SuppressDialog::line() const {
  return lineFor(offer_.scopes.at(scope_->checkedId()).entry, reason_->text().toStdString());
}

QString SuppressDialog::file() const {
  const QString typed = file_->text().trimmed();
  return typed.startsWith("~/") ? QDir::homePath() + typed.mid(1) : QDir().absoluteFilePath(typed);
}

void SuppressDialog::preview() {
  entry_->setText(toQt(line()));
  reach_->setText("It covers " +
                  toQt(counted(offer_.scopes.at(scope_->checkedId()).covered, "finding")) +
                  " of this run, and applies here whenever you run this program. In CI, give the "
                  "file to bufscope check --suppress.");
  showProblem({});
}

void SuppressDialog::showProblem(const QString& problem) {
  problem_->setText(problem);
  problem_->setVisible(!problem.isEmpty());
  confirm_->setEnabled(!file_->text().trimmed().isEmpty());
  if (isVisible()) resize(width(), std::max(height(), heightForWidth(width())));
}

void SuppressDialog::browse() {
  auto* dialog = new QFileDialog(this, "Suppression File", file(),
                                 "Suppression files (*.supp);;All files (*)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  dialog->setLabelText(QFileDialog::Accept, "Choose");
  connect(dialog, &QFileDialog::fileSelected, file_, &QLineEdit::setText);
  dialog->open();
}

}  // namespace bufscope
