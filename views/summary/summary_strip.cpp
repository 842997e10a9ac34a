#include "views/summary/summary_strip.h"

#include <QBoxLayout>
#include <QRegularExpression>
#include <algorithm>

#include "model/data/wording.h"
#include "model/query/checks_text.h"
#include "views/shared/text.h"
#include "views/summary/count_button.h"
#include "views/summary/summary_text.h"

namespace bufscope {
namespace {

constexpr std::array kWorstFirst{Severity::Error, Severity::Warning, Severity::Note};
constexpr qsizetype kMostRemarks = 4;
constexpr std::size_t kMostSuppressedNamed = 12;

QWidget* dividingLine() {
  auto* line = new QFrame;
  line->setFixedHeight(1);
  line->setBackgroundRole(QPalette::Mid);
  line->setAutoFillBackground(true);
  return line;
}

QString whereItRan(const Overview& overview) {
  QStringList lines;
  for (const std::string& argument : overview.summary.argv) lines << toQt(argument);
  lines = QStringList{lines.join(' ')};
  if (!overview.summary.directory.empty()) lines << "in " + toQt(overview.summary.directory);
  for (const DeviceInfo& device : overview.devices)
    lines << dotted({toQt(device.name), toQt(device.platform), toQt(device.driverVersion)});
  return lines.join('\n');
}

QString suppressedTitles(const Overview& overview) {
  QStringList lines{"Suppressed, and not counted here:"};
  for (std::size_t i = 0; i < std::min(overview.suppressed.size(), kMostSuppressedNamed); ++i)
    lines << toQt(overview.suppressed[i].title);
  if (overview.suppressed.size() > kMostSuppressedNamed) lines << "…";
  return lines.join('\n');
}

}  // namespace

SummaryStrip::SummaryStrip(Document& document) : document_(document) {
  setAccessibleName("Summary");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makeRunLine());
  column->addWidget(dividingLine());
  column->addWidget(makeAnswer());
  column->addWidget(dividingLine());

  const auto display = [this] {
    displayRun(*document_.overview());
    displayAnswer(*document_.overview());
  };
  connect(&document, &Document::overviewChanged, this, display);
  display();
}

QWidget* SummaryStrip::makeRunLine() {
  auto* line = new QWidget;
  auto* row = new QHBoxLayout(line);
  row->setContentsMargins(12, 5, 12, 5);
  row->setSpacing(14);
  row->addWidget(program_);
  row->addWidget(state_);
  row->addWidget(facts_);
  row->addStretch();
  row->addWidget(checked_);
  return line;
}

QWidget* SummaryStrip::makeAnswer() {
  auto* row = new QHBoxLayout;
  row->setSpacing(4);
  row->addStrut(26);
  // The text of each lines up with that of a button.
  const auto addLabel = [row](QLabel* label) {
    label->setContentsMargins(8, 0, 6, 0);
    row->addWidget(label);
  };
  addLabel(clean_);
  for (const Severity severity : kWorstFirst) {
    auto* count = new CountButton(severity);
    connect(count, &QPushButton::clicked, this, [this, severity] { revealWorst(severity); });
    row->addWidget(counts_.at(number(severity)) = count);
  }
  addLabel(suppressed_);
  row->addSpacing(10);
  row->addWidget(verdict_);
  row->addWidget(reason_);
  row->addStretch();
  row->addWidget(unjudged_);

  auto* answer = new QWidget;
  answer->setBackgroundRole(QPalette::Base);
  answer->setAutoFillBackground(true);
  auto* column = new QVBoxLayout(answer);
  column->setContentsMargins(4, 5, 12, 5);
  column->setSpacing(0);
  column->addLayout(row);
  remarks_->setContentsMargins(8, 2, 0, 3);
  column->addWidget(remarks_);
  return answer;
}

void SummaryStrip::displayRun(const Overview& overview) {
  const Summary& summary = overview.summary;
  program_->setLine(programText(overview));
  program_->setToolTip(plainTooltip(whereItRan(overview)));
  QString state = stateText(overview);
  state.front() = state.front().toUpper();
  state_->setLine(state);
  facts_->setLine(dotted({summary.host.empty() ? "" : "on " + toQt(summary.host),
                          summary.emulated ? "emulated" : "", factsText(overview)}));
  checked_->setLine(checkedText(overview));
  checked_->setToolTip(plainTooltip(toQt(checksText(summary))));
}

void SummaryStrip::displayAnswer(const Overview& overview) {
  for (const Severity severity : kWorstFirst)
    counts_.at(number(severity))->setCount(findingCountText(overview, severity));
  const Summary& summary = overview.summary;
  const QString soFar = !summary.finished      ? " so far"
                        : summary.lacksCalls() ? " in what was seen"
                                               : "";
  clean_->setLine(overview.findings.empty() ? "No findings" + soFar
                  : overview.findings.front().severity == Severity::Note
                      ? "No errors or warnings" + soFar
                      : QString());
  const std::size_t aside = overview.suppressed.size();
  suppressed_->setLine(aside == 0 ? "" : toQt(countText(aside)) + " suppressed");
  suppressed_->setToolTip(plainTooltip(suppressedTitles(overview)));

  QStringList reasons;
  for (const Unjudged& each : summary.unjudged) reasons << toQt(unjudgedText(each));
  const QString subjects =
      reasons.isEmpty() ? "" : "Not fully checked: " + toQt(unjudgedSubjects(summary));
  summary.lacksCalls() ? unjudged_->setLine(subjects, Severity::Warning)
                       : unjudged_->setLine(subjects);
  unjudged_->setToolTip(plainTooltip(reasons.join('\n')));

  // "Zero-copy: no." stands out from the rest of the sentence.
  static const QRegularExpression kEndOfVerdict(R"((?<=\.) | (?=for |until ))");
  const QString sentence = zeroCopyText(overview);
  const qsizetype end = sentence.indexOf(kEndOfVerdict);
  verdict_->setLine(sentence.left(end));
  reason_->setLine(end < 0 ? QString() : sentence.mid(end + 1));
  for (QLabel* part : {verdict_, reason_}) part->setToolTip(plainTooltip(sentence));

  const QStringList remarks = remarkLines(overview);
  QString shown = remarks.mid(0, kMostRemarks).join("  ");
  if (remarks.size() > kMostRemarks)
    shown += QString("  Point here for %1 more.").arg(remarks.size() - kMostRemarks);
  remarks_->setText(shown);
  remarks_->setToolTip(plainTooltip(remarks.join('\n')));
  remarks_->setAccessibleDescription(remarks.join('\n'));
  remarks_->setVisible(!remarks.isEmpty());
}

void SummaryStrip::revealWorst(Severity severity) {
  const std::shared_ptr<const Overview> overview = document_.overview();
  const auto found =
      std::find_if(overview->findings.begin(), overview->findings.end(),
                   [severity](const Finding& finding) { return finding.severity == severity; });
  if (found == overview->findings.end()) return;
  if (!overview->matches(*found, document_.filter())) document_.setFilter({});
  document_.reveal(*found);
}

}  // namespace bufscope
