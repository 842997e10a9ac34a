#include "views/tables/output_page.h"

#include <QBoxLayout>
#include <algorithm>
#include <optional>

#include "model/data/wording.h"
#include "views/shared/text.h"
#include "views/tables/table.h"

namespace bufscope {
namespace {

/// Empty while there is more to read, which is left for another turn on the worker.
std::optional<std::vector<OutputLine>> readOutput(Session& session, OutputLog& log) {
  constexpr std::size_t kPiecesAtOnce = 64;
  constexpr std::size_t kBytesInTurn = 1 << 20;
  for (std::size_t bytes = 0; bytes < kBytesInTurn;) {
    const std::vector<OutputPiece> pieces = session.output(log.position(), kPiecesAtOnce);
    for (const OutputPiece& piece : pieces) {
      log.add(piece);
      bytes += piece.text.size() + 1;
    }
    if (pieces.size() < kPiecesAtOnce)
      return std::vector<OutputLine>(log.lines().begin(), log.lines().end());
  }
  return std::nullopt;
}

}  // namespace

OutputPage::OutputPage(Document& document)
    : TabPage(document),
      table_(new Table("Output", {{"Time", TableColumn::Moment},
                                  {"", TableColumn::Whole},
                                  {"Text", TableColumn::Whole}})) {
  table_->showAsLog();
  content().addWidget(table_);
  setFocusProxy(table_);
  connect(&document, &Document::rangeChanged, this, [this] { table_->viewport()->update(); });
}

void OutputPage::refresh() {
  query_.ask(
      [log = log_](Session& session, const std::stop_token&) { return readOutput(session, *log); },
      [this](std::optional<std::vector<OutputLine>> lines) {
        if (lines) return showLines(std::move(*lines));
        table_->setEmptyText("Reading the output…", {});
        invalidate();
      });
}

void OutputPage::showLines(std::vector<OutputLine> lines) {
  const auto all = std::make_shared<const std::vector<OutputLine>>(std::move(lines));
  TableRows rows;
  for (std::size_t item = 0; item < all->size(); ++item) {
    const OutputLine& line = (*all)[item];
    if (!line.text.contains(document_.filter(), Qt::CaseInsensitive)) continue;
    rows.entries.push_back({line.number, item});
    if (!rows.widestItem || line.text.size() > (*all)[*rows.widestItem].text.size())
      rows.widestItem = item;
  }
  const bool anyError = std::ranges::any_of(*all, &OutputLine::isError);
  rows.cell = [this, all, anyError](std::size_t item, int column) -> TableCell {
    const OutputLine& line = (*all)[item];
    if (column == 0)
      return {.text = momentText(line.time),
              .tone = document_.range().contains(line.time) ? CellTone::Link : CellTone::Muted,
              .tip =
                  "When bufscope read it. A program may buffer its output for long.\n"
                  "Enter or a double click shows this moment in the timeline."};
    // Blanks keep the column wide, whichever rows are measured.
    const QString stream = line.isError ? "stderr" : anyError ? "      " : "";
    return {.text = column == 1 ? stream : line.text,
            .tone = line.isError ? CellTone::ErrorCode : CellTone::Code};
  };
  rows.choose = [this, all](std::size_t item, RowChoice choice) {
    if (choice == RowChoice::Activated) showMoment((*all)[item].time);
  };

  const Summary& summary = document_.overview()->summary;
  if (!all->empty())
    table_->setFilteredOutText("lines", document_.filter());
  else if (!summary.keepsOutput && !summary.argv.empty())
    table_->setEmptyText("The output was not kept",
                         "It went to the terminal that started the program. Launch the program "
                         "from this window to see it here.");
  else if (summary.finished)
    table_->setEmptyText("No output", "The program wrote nothing to stdout or stderr.");
  else
    table_->setEmptyText("No output so far", "It appears here as the program writes it.");
  const std::uint64_t dropped = all->empty() ? 0 : all->front().number;
  setNote(dropped == 0 ? QString()
                       : toQt("The last " + counted(all->size(), "line") + " of " +
                              countText(dropped + all->size()) + "."));
  table_->setRows(std::move(rows));
}

void OutputPage::showMoment(Time time) {
  // Centring alone would change nothing in a view of the whole run.
  const Time longest = document_.overview()->summary.duration / 10;
  showRange(TimeRange{0, std::min(document_.range().length(), longest)}.centredOn(time));
}

void OutputPage::forget() {
  log_ = std::make_shared<OutputLog>();
  table_->clearRows();
}

}  // namespace bufscope
