#include "views/details/suppression_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "model/suppress/suppression_edit.h"
#include "views/details/suppress_dialog.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/source/link_button.h"

namespace bufscope {
namespace {

template <typename Value>
struct Outcome {
  Value value;
  QString failure;
};

/// A file's fault is told where the user is, and is no failure of the session.
template <typename Job>
auto outcomeOf(Job job) -> Outcome<decltype(job())> {
  try {
    return {job()};
  } catch (const Error& error) {
    return {.failure = toQt(error.what())};
  }
}

}  // namespace

SuppressionBar::SuppressionBar(Document& document)
    : document_(document),
      offering_(document.runner()),
      writing_(document.runner()),
      suppress_(new QAction(this)),
      undo_(new QAction("&Undo Suppression", this)),
      files_(new QMenu("Suppression &Files", this)),
      status_(new LineLabel(TextRole::Small, QPalette::PlaceholderText)),
      undoButton_(new LinkButton("Undo", undo_)),
      problem_(paragraphLabel(TextRole::SmallStrong)) {
  suppress_->setObjectName("suppressAction");
  suppress_->setShortcut(QKeySequence("Ctrl+M"));
  undo_->setShortcut(QKeySequence::Undo);
  files_->setObjectName("suppressionFilesMenu");
  status_->setObjectName("suppressionStatus");
  undoButton_->setObjectName("undoSuppressionButton");
  problem_->setObjectName("suppressionProblem");
  auto* filesButton = new LinkButton("Files…");
  filesButton->setObjectName("suppressionFilesButton");
  filesButton->setAccessibleName("Suppression files");

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  auto* row = new QHBoxLayout;
  row->addWidget(status_, 1);
  row->addWidget(undoButton_);
  row->addWidget(filesButton);
  column->addLayout(row);
  column->addWidget(problem_);

  connect(suppress_, &QAction::triggered, this, &SuppressionBar::offer);
  connect(undo_, &QAction::triggered, this, [this] {
    const Added latest = added_.back();
    added_.pop_back();
    remove(latest);
  });
  connect(filesButton, &LinkButton::clicked, this, [this, filesButton] {
    files_->popup(filesButton->mapToGlobal(filesButton->rect().bottomLeft()));
  });
  connect(&document, &Document::cleared, this, [this] {
    offering_.cancel();
    writing_.cancel();
    added_.clear();
    failure_.clear();
    if (dialog_) dialog_->reject();
  });
  connect(&document, &Document::overviewChanged, this, &SuppressionBar::refresh);
  connect(&document, &Document::selectionChanged, this, [this] {
    failure_.clear();
    refresh();
  });
  listFiles();
  refresh();
}

void SuppressionBar::refresh() {
  const Overview& overview = *document_.overview();
  const FindingId selected = document_.selection().finding;
  suppress_->setText(overview.isSuppressed(selected) ? "Un&suppress…" : "&Suppress…");
  suppress_->setEnabled(overview.finding(selected) != nullptr);
  undo_->setEnabled(!added_.empty());
  undoButton_->setVisible(!added_.empty());
  files_->menuAction()->setEnabled(!overview.summary.argv.empty());

  const QStringList& files = overview.suppressions.files;
  if (files != listed_) listFiles();
  QStringList names;
  for (const QString& file : files) names << file.section('/', -1);
  status_->setLine(files.isEmpty() ? "No suppression file"
                                   : toQt(countText(overview.suppressed.size())) +
                                         " suppressed by " + names.join(", "));
  status_->setToolTip(plainTooltip(files.join('\n')));

  constexpr qsizetype kLongestProblem = 400;
  QStringList problems;
  if (!failure_.isEmpty()) problems << failure_;
  for (const QString& problem : overview.suppressions.problems)
    problems << "Not applied: " + problem;
  problem_->setText(problems.join('\n').left(kLongestProblem));
  problem_->setVisible(!problems.isEmpty());
  setVisible(!files.isEmpty() || !problems.isEmpty());
}

void SuppressionBar::listFiles() {
  listed_ = document_.overview()->suppressions.files;
  files_->clear();
  files_->addAction("&Load…", this, &SuppressionBar::loadFile);
  if (listed_.isEmpty()) return;
  files_->addAction("&Read Again", this, [this] { document_.rereadSuppressionFiles(); });
  files_->addSeparator();
  for (const QString& file : listed_) {
    files_->addAction("Stop Using " + QString(file).replace('&', "&&").replace('\t', ' '), this,
                      [this, file] { document_.dropSuppressionFile(file); });
  }
}

void SuppressionBar::offer() {
  const std::shared_ptr<const Overview> overview = document_.overview();
  const FindingId id = document_.selection().finding;
  if (overview->isSuppressed(id)) return confirmRemoval({overview->suppressedBy.at(id), id});
  offering_.ask(
      [overview, id](Session& session, const std::stop_token&) {
        return outcomeOf([&] { return offerFor(session, *overview, *overview->finding(id)); });
      },
      [this, id](Outcome<SuppressOffer> outcome) {
        failure_ = outcome.failure;
        refresh();
        if (!failure_.isEmpty() || (dialog_ && dialog_->isVisible())) return;
        dialog_ = new SuppressDialog(
            std::move(outcome.value),
            [this, id](const QString& file, const std::string& line) { append(file, line, id); },
            parentWidget());
        dialog_->open();
      });
}

void SuppressionBar::append(const QString& file, const std::string& line, FindingId finding) {
  writing_.ask(
      [file, line](Session&, const std::stop_token&) {
        return outcomeOf([&] { return appendSuppression(file.toStdString(), line); });
      },
      [this, file, finding](const Outcome<Suppression>& outcome) {
        if (!outcome.failure.isEmpty()) {
          if (dialog_) dialog_->showProblem("Nothing was added: " + outcome.failure);
          return;
        }
        added_.push_back({outcome.value, finding});
        if (dialog_) dialog_->accept();
        document_.useSuppressionFile(file);
      });
}

void SuppressionBar::confirmRemoval(const Added& added) {
  std::size_t covered = 0;
  for (const auto& [id, entry] : document_.overview()->suppressedBy)
    covered += entry.origin == added.entry.origin && entry.line == added.entry.line ? 1 : 0;
  auto* box = new QMessageBox(parentWidget());
  box->setObjectName("unsuppressDialog");
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setWindowTitle("Unsuppress a Finding");
  box->setTextFormat(Qt::PlainText);
  box->setText(QString("Remove line %1 of ").arg(added.entry.line) + toQt(added.entry.origin) +
               "?\n\n" + toQt(lineFor(added.entry.text, added.entry.comment)) + "\n\nIt covers " +
               toQt(counted(covered, "finding")) + " of this run.");
  box->addButton(QMessageBox::Cancel);
  QPushButton* removeButton = box->addButton("&Remove", QMessageBox::AcceptRole);
  removeButton->setObjectName("unsuppressConfirm");
  connect(removeButton, &QPushButton::clicked, this, [this, added] {
    std::erase_if(added_, [&added](const Added& each) {
      return each.entry.origin == added.entry.origin && each.entry.text == added.entry.text;
    });
    remove(added);
  });
  box->open();
}

void SuppressionBar::remove(const Added& added) {
  refresh();
  // Not through a channel: a second undo must not outdate the first.
  document_.runner().post({}, [self = QPointer(this), shown = document_.overview(), added](
                                  std::shared_ptr<Session>&, const std::stop_token&) {
    const QString failure = outcomeOf([&added] {
                              removeSuppression(added.entry);
                              return true;
                            }).failure;
    return [self, added, failure, argv = shown->summary.argv] {
      if (!self) return;
      Document& document = self->document_;
      const Finding* finding = document.overview()->finding(added.finding);
      if (finding && failure.isEmpty() && argv == document.overview()->summary.argv)
        document.reveal(*finding);
      self->failure_ = failure;
      self->refresh();
      document.rereadSuppressionFiles();
    };
  });
}

void SuppressionBar::loadFile() {
  auto* dialog = new QFileDialog(parentWidget(), "Load a Suppression File", {},
                                 "Suppression files (*.supp);;All files (*)");
  dialog->setObjectName("loadSuppressionsDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, &document_, &Document::useSuppressionFile);
  dialog->open();
}

}  // namespace bufscope
