#include "views/compare/comparison_page.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>

#include "model/data/wording.h"
#include "model/diff/contents_report.h"
#include "model/diff/diff.h"
#include "views/contents/viewed_pair.h"
#include "views/shared/empty_state.h"
#include "views/shared/text.h"
#include "views/tables/notes_pane.h"
#include "views/tables/table.h"

namespace bufscope {

enum class FindingChange : std::uint8_t { New, Fixed, Unseen, Uncertain, Unchanged };

/// Such a finding is the other session's.
constexpr bool isEarlier(FindingChange change) {
  return change == FindingChange::Fixed || change == FindingChange::Unseen;
}

struct ComparedFinding {
  FindingChange change{};
  Finding finding;
  QString place;

  std::uint64_t key() const { return std::uint64_t{isEarlier(change)} << 32 | number(finding.id); }
};

namespace {

TableCell comparedCell(const ComparedFinding& row, int column) {
  const bool isFixed = row.change == FindingChange::Fixed;
  if (column == 0) {
    if (row.change == FindingChange::New) return {"new", 1, CellTone::Error};
    if (row.change == FindingChange::Unseen) return {"unseen", 2};
    if (row.change == FindingChange::Uncertain)
      return {.text = "uncertain", .rank = 2, .tip = "Only one run knows the kernel's code"};
    return isFixed ? TableCell{"fixed", 3, CellTone::Good} : TableCell{"unchanged", 4};
  }
  TableCell cell = column == 1   ? TableCell{.text = toQt(row.finding.title),
                                             .mark = row.finding.severity,
                                             .tip = toQt(row.finding.message)}
                   : column == 2 ? countCell(row.finding.count)
                                 : placeCell(row.place);
  if (isFixed) cell.tone = CellTone::Muted;
  return cell;
}

std::vector<PaneNote> resultNotes(const Diff& diff) {
  const auto placeIn = [](const Report& report, StackId stack) {
    const Frame* frame = report.location(stack);
    return frame != nullptr ? toQt(placeText(*frame)) : "an unknown place";
  };
  std::vector<PaneNote> notes;
  if (const auto& found = diff.contents.divergence) {
    notes = {{QString("First difference: %1, launch %2 at %3")
                  .arg(toQt(found->launch.kernel), QString::number(found->launch.launch),
                       placeIn(diff.after, found->launch.stack)),
              PaneNote::Title},
             {toQt(resultsText(*found))},
             {toQt(inputsText(*found))}};
    const std::optional<Cause>& cause = found->cause;
    if (cause && !cause->role.empty())
      notes.push_back({placeIn(cause->isOfEarlierRun ? diff.before : diff.after, cause->stack) +
                       ": " + toQt(cause->role) + '.'});
    if (cause && cause->finding)
      notes.push_back({QString("The finding %1 at %2 explains it.")
                           .arg(toQt(cause->finding->rule),
                                placeIn(cause->isFindingOfEarlierRun ? diff.before : diff.after,
                                        cause->finding->stack))});
    for (const std::string& note : found->notes) notes.push_back({toQt(note), PaneNote::Warning});
  }
  if (diff.contents.isAsked) notes.push_back({toQt(verdictText(diff.contents)), PaneNote::Aside});
  for (const std::string& sentence : notComparedText(diff.contents))
    notes.push_back({"Not compared: " + toQt(sentence), PaneNote::Aside});
  return notes;
}

}  // namespace

struct ComparisonPage::Baseline {
  explicit Baseline(std::shared_ptr<Session> opened)
      : session(std::move(opened)), report(*session) {}

  std::shared_ptr<Session> session;
  Report report;
};

struct ComparisonPage::Outcome {
  std::vector<ComparedFinding> findings;
  std::vector<TotalChange> totals;
  std::vector<std::string> warnings;
  std::vector<PaneNote> results;
  ContentsDiff contents;
  QString failure;
};

ComparisonPage::ComparisonPage(Document& document, QString name, Document::Opener before,
                               const std::function<void()>& dismiss, ShowContents showContents)
    : TabPage(document),
      name_(std::move(name)),
      status_(new EmptyState),
      progress_(new QProgressBar),
      table_(new Table("Findings before and after", {{"Change", TableColumn::Whole},
                                                     {"What happened", TableColumn::Main},
                                                     {"Times", TableColumn::Amount},
                                                     {"Where"}})),
      notes_(new NotesPane("Totals before and after")),
      showContents_(new QPushButton("Show both runs' contents")),
      close_(new QToolButton) {
  content().addWidget(status_, 1);
  content().addWidget(table_, 1);
  auto* side = new QVBoxLayout;
  side->addWidget(notes_, 1);
  auto* foot = new QHBoxLayout;
  foot->setContentsMargins(12, 4, 12, 6);
  foot->addWidget(showContents_);
  // Or with the button hidden, the whole side could be no wider than these margins.
  foot->addStretch();
  side->addLayout(foot);
  content().addLayout(side);
  showContents_->setAccessibleName(showContents_->text());
  connect(showContents_, &QPushButton::clicked, this, [this, show = std::move(showContents)] {
    show(std::make_shared<const EarlierRun>(
        EarlierRun{name_, baseline_->session, outcome_->contents}));
  });
  progress_->setRange(0, 0);
  progress_->setFixedSize(240, 8);
  progress_->setAccessibleName("Opening the earlier session");
  status_->addControl(progress_);
  status_->setText("Opening " + name_, "The open session can be used meanwhile.");
  close_->setText("Cancel");
  close_->setAccessibleName("Close the comparison");
  close_->setAutoRaise(true);
  setControl(close_);
  showResult(false);

  connect(close_, &QToolButton::clicked, this, dismiss, Qt::QueuedConnection);
  connect(&document, &Document::selectionChanged, this, &ComparisonPage::markSelection);
  connect(&opener_, &QueryRunner::failed, this, &ComparisonPage::showFailure);
  opening_.post(
      [this, before = std::move(before)](std::shared_ptr<Session>&, const std::stop_token& stop) {
        return [this, baseline = std::make_shared<const Baseline>(before(stop))] {
          baseline_ = baseline;
          invalidate();
        };
      });
  markSelection();
}

ComparisonPage::Outcome ComparisonPage::compare(const Baseline& baseline, Session& session,
                                                const Overview& overview,
                                                const std::stop_token& stop) {
  const Report later(session);
  const Diff diff(baseline.report, later, {}, stop);
  Outcome outcome{.totals = totalChanges(diff),
                  .warnings = diff.warnings,
                  .results = resultNotes(diff),
                  .contents = diff.contents};
  const auto add = [&](FindingChange change, const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      if (!isEarlier(change) &&
          std::ranges::count(overview.suppressed, finding.id, &Finding::id) > 0)
        continue;
      const Frame* frame = (isEarlier(change) ? diff.before : diff.after).location(finding.stack);
      outcome.findings.push_back({change, finding, frame ? toQt(placeText(*frame)) : QString()});
    }
  };
  add(FindingChange::New, diff.added);
  add(FindingChange::Fixed, diff.fixed);
  add(FindingChange::Unseen, diff.unseen);
  add(FindingChange::Uncertain, diff.uncertain);
  add(FindingChange::Unchanged, diff.unchanged);
  return outcome;
}

void ComparisonPage::refresh() {
  if (!baseline_) return;
  if (outcome_ && comparedState_ == document_.overview()) return showOutcome();
  query_.ask(
      [baseline = baseline_, overview = document_.overview()](Session& session,
                                                              const std::stop_token& stop) {
        try {
          return compare(*baseline, session, *overview, stop);
        } catch (const std::exception& error) {
          // The damage may be in the other file, so the open session must not fail with it.
          return Outcome{.failure = toQt(error.what())};
        }
      },
      [this, overview = document_.overview()](Outcome outcome) {
        outcome_ = std::make_shared<const Outcome>(std::move(outcome));
        comparedState_ = overview;
        showOutcome();
      });
}

void ComparisonPage::showOutcome() {
  const Outcome& outcome = *outcome_;
  if (!outcome.failure.isEmpty()) return showFailure(outcome.failure);
  const std::shared_ptr<const std::vector<ComparedFinding>> all(outcome_, &outcome.findings);
  const auto countOf = [&all](FindingChange change) {
    return toQt(countText(std::ranges::count(*all, change, &ComparedFinding::change)));
  };
  std::vector<PaneNote> notes{{QString("%1 new, %2 fixed, %3 unchanged since %4")
                                   .arg(countOf(FindingChange::New), countOf(FindingChange::Fixed),
                                        countOf(FindingChange::Unchanged), name_),
                               PaneNote::Title}};
  notes.insert(outcome.contents.divergence ? notes.begin() : notes.end(), outcome.results.begin(),
               outcome.results.end());
  for (const std::string& warning : outcome.warnings)
    notes.push_back({toQt(warning), PaneNote::Warning});
  for (const TotalChange& total : outcome.totals) {
    const QString amounts =
        toQt(total.change.empty() ? total.after + ", as before"
                                  : total.before + " → " + total.after + ", " + total.change);
    notes.push_back(
        {toQt(total.name).left(1).toUpper() + toQt(total.name).mid(1) + ": " + amounts});
  }
  notes_->setNotes(std::move(notes));

  TableRows rows;
  for (std::size_t item = 0; item < all->size(); ++item) {
    const ComparedFinding& row = (*all)[item];
    const QStringList texts{toQt(row.finding.rule), toQt(row.finding.title),
                            toQt(row.finding.message), row.place};
    if (texts.join('\n').contains(document_.filter(), Qt::CaseInsensitive))
      rows.entries.push_back({row.key(), item});
  }
  rows.cell = [all](std::size_t item, int column) { return comparedCell((*all)[item], column); };
  rows.choose = [this, all](std::size_t item, RowChoice) {
    if (!isEarlier((*all)[item].change)) document_.reveal((*all)[item].finding);
  };
  if (all->empty())
    table_->setEmptyText("No findings in either session", "The totals may still differ.");
  else
    table_->setFilteredOutText("findings", document_.filter());
  close_->setText("Close");
  showResult(true);
  table_->setRows(std::move(rows));
}

void ComparisonPage::showFailure(const QString& message) {
  status_->setText("Could not compare with " + name_,
                   message + "\nClose this tab, or choose another session to compare with.");
  progress_->hide();
  close_->setText("Close");
  showResult(false);
}

void ComparisonPage::showResult(bool shown) {
  status_->setVisible(!shown);
  const bool differs = shown && outcome_->contents.divergence;
  // The first difference is then all that there is to say.
  table_->setVisible(shown && !(differs && outcome_->findings.empty()));
  content().setStretch(1, differs ? 5 : 8);
  content().setStretch(2, !shown ? 0 : differs ? 8 : 5);
  showContents_->setVisible(shown && !outcome_->contents.launches.empty());
  notes_->setVisible(shown);
  setFocusProxy(differs ? showContents_ : shown ? static_cast<QWidget*>(table_) : close_);
}

void ComparisonPage::markSelection() { table_->mark(number(document_.selection().finding)); }

void ComparisonPage::forget() { table_->clearRows(); }

}  // namespace bufscope
