#include "views/summary/summary_strip.h"

#include <QBoxLayout>

#include "model/query/checks_text.h"
#include "views/shared/text.h"
#include "views/summary/summary_text.h"

namespace bufscope {
namespace {

constexpr std::array kGravestFirst{Severity::Error, Severity::Warning, Severity::Note};
constexpr qsizetype kMostRemarks = 4;

}  // namespace

SummaryStrip::SummaryStrip(Document& document) {
  setAccessibleName("Summary");
  auto* row = new QHBoxLayout;
  row->setSpacing(18);
  row->addWidget(program_);
  for (const Severity severity : kGravestFirst) {
    counts_.at(number(severity)) = new LineLabel(TextRole::Strong);
    row->addWidget(counts_.at(number(severity)));
  }
  row->addWidget(state_);
  row->addWidget(facts_);
  row->addStretch();
  row->addWidget(emulated_);
  row->addWidget(checked_);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(12, 10, 12, 10);
  column->addLayout(row);
  column->addWidget(zeroCopy_);
  column->addWidget(remarks_);

  connect(&document, &Document::overviewChanged, this,
          [this, &document] { display(*document.overview()); });
  display(*document.overview());
}

void SummaryStrip::display(const Overview& overview) {
  QStringList command;
  for (const std::string& argument : overview.summary.argv) command << toQt(argument);
  program_->setLine(programText(overview));
  program_->setToolTip(plainTooltip(command.join(' ')));
  for (const Severity severity : kGravestFirst)
    counts_.at(number(severity))->setLine(findingCountText(overview, severity), severity);

  QString state = stateText(overview);
  state.front() = state.front().toUpper();
  state_->setLine(state);
  facts_->setLine(factsText(overview));
  emulated_->setLine(overview.summary.emulated ? "Emulated" : "");
  emulated_->setToolTip(plainTooltip(toQt(kEmulationRemark)));
  checked_->setLine(checkedText(overview));
  checked_->setToolTip(plainTooltip(toQt(checksText(overview.summary))));

  zeroCopy_->setLine(zeroCopyText(overview));

  const QStringList remarks = remarkLines(overview);
  QString shown = remarks.mid(0, kMostRemarks).join("  ");
  if (remarks.size() > kMostRemarks)
    shown += QString("  Point here for %1 more.").arg(remarks.size() - kMostRemarks);
  remarks_->setText(shown);
  remarks_->setToolTip(plainTooltip(remarks.join('\n')));
  remarks_->setVisible(!remarks.isEmpty());
}

}  // namespace bufscope
