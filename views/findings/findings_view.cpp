#include "views/findings/findings_view.h"

#include <QBoxLayout>

#include "model/data/wording.h"
#include "views/shared/text.h"
#include "views/tables/table.h"

namespace bufscope {
namespace {

enum class FindingColumn : std::uint8_t { Title, Buffer, Times, Evidence, Where };

/// The suppressed ones are counted on from the others.
const Finding& listedFinding(const Overview& overview, std::size_t item) {
  const std::size_t active = overview.findings.size();
  return item < active ? overview.findings[item] : overview.suppressed[item - active];
}

TableCell findingCell(const Overview& overview, const Finding& finding, FindingColumn column) {
  switch (column) {
    case FindingColumn::Buffer: {
      if (finding.buffers.size() >= Finding::kMaxBuffers)
        return {toQt(countText(Finding::kMaxBuffers) + " or more")};
      if (finding.buffers.size() > 1) return {toQt(counted(finding.buffers.size(), "buffer"))};
      const BufferInfo* buffer =
          overview.buffer(finding.buffers.empty() ? BufferId{} : finding.buffers.front());
      return {buffer ? toQt(buffer->name) : QString()};
    }
    case FindingColumn::Times:
      return countCell(finding.count);
    case FindingColumn::Evidence:
      return {toQt(nameOf(finding.evidence)), -number(finding.evidence)};
    case FindingColumn::Where:
      return placeCell(overview.places.at(finding.stack));
    default:
      return {.text = toQt(finding.title), .mark = finding.severity, .tip = toQt(finding.message)};
  }
}

}  // namespace

FindingsView::FindingsView(Document& document)
    : TabPage(document),
      table_(new Table("Findings", {{"What happened", TableColumn::Main},
                                    {"Buffer"},
                                    {"Times", TableColumn::Amount},
                                    {"Evidence", TableColumn::Whole},
                                    {"Where"}})) {
  content().addWidget(table_);
  setFocusProxy(table_);
  connect(&document, &Document::selectionChanged, this, &FindingsView::markSelection);
  markSelection();
}

void FindingsView::refresh() {
  const std::shared_ptr<const Overview> overview = document_.overview();
  const std::size_t count = overview->findings.size() + overview->suppressed.size();
  TableRows rows;
  for (std::size_t item = 0; item < count; ++item) {
    const Finding& finding = listedFinding(*overview, item);
    if (overview->matches(finding, document_.filter()))
      rows.entries.push_back({number(finding.id), item, item >= overview->findings.size()});
  }
  rows.cell = [overview](std::size_t item, int column) {
    TableCell cell =
        findingCell(*overview, listedFinding(*overview, item), static_cast<FindingColumn>(column));
    if (item >= overview->findings.size()) {
      cell.tone = CellTone::Muted;
      if (column == 0) cell.text += " (suppressed)";
    }
    return cell;
  };
  rows.choose = [this, overview](std::size_t item, RowChoice) {
    document_.reveal(listedFinding(*overview, item));
  };

  const std::size_t hidden = count - rows.entries.size();
  setNote(hidden == 0 || hidden == count
              ? QString()
              : "The filter hides " + toQt(counted(hidden, "finding")) + ".");
  if (count > 0)
    table_->setFilteredOutText("findings", document_.filter());
  else if (!overview->summary.finished)
    table_->setEmptyText("No findings so far", "They appear here while the program runs.");
  else if (overview->summary.complete)
    table_->setEmptyText("No findings", "No rule was broken in this run.");
  else
    table_->setEmptyText("No findings",
                         "No rule was broken in the part of the run that was captured.");
  table_->setRows(std::move(rows));
}

void FindingsView::forget() { table_->clearRows(); }

void FindingsView::markSelection() { table_->mark(number(document_.selection().finding)); }

}  // namespace bufscope
