#include "views/tables/buffers_page.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <unordered_map>

#include "model/data/wording.h"
#include "model/query/zero_copy_text.h"
#include "views/shared/text.h"
#include "views/tables/table.h"

namespace bufscope {
namespace {

enum class BufferColumn : std::uint8_t {
  Id,
  Name,
  Kind,
  Size,
  Flags,
  Verdict,
  Copied,
  Maps,
  Lifetime,
  Site,
  Worst
};

TableCell verdictCell(const Overview& overview, const BufferInfo& buffer) {
  const ZeroCopy& answer = buffer.zeroCopy;
  if (!isHostShared(buffer))
    return {.text = "not shared",
            .rank = 4,
            .tone = CellTone::Muted,
            .tip = "The host neither maps it nor shares memory with it."};
  const QString evidence = evidenceText(overview, answer);
  TableCell cell{.text = dotted({toQt(nameOf(answer.verdict)), evidence}),
                 .rank = 2,
                 .tip = toQt(verdictText(answer))};
  if (answer.verdict == Verdict::Unknown) return cell;
  cell.rank = answer.verdict == Verdict::No ? 1 : 3;
  if (answer.evidence == Evidence::Measured)
    cell.tone = answer.verdict == Verdict::No ? CellTone::Warning : CellTone::Good;
  return cell;
}

TableCell lifetimeCell(const Overview& overview, const BufferInfo& buffer) {
  TableCell cell = buffer.released != kOpenEnd
                       ? durationCell(buffer.released - buffer.created)
                       : TableCell{overview.summary.finished ? "to the end" : "alive", kOpenEnd};
  if (buffer.adopted) cell = {.text = "unknown", .tone = CellTone::Muted};
  cell.tip = overview.lifetimeText(buffer);
  return cell;
}

TableCell bufferCell(const Overview& overview, const BufferInfo& buffer, const Finding* worst,
                     BufferColumn column) {
  switch (column) {
    case BufferColumn::Id:
      return {.text = idText(buffer.id), .rank = number(buffer.id), .tone = CellTone::Muted};
    case BufferColumn::Name:
      return {toQt(buffer.name)};
    case BufferColumn::Kind:
      return {dotted({toQt(kindText(buffer)), toQt(buffer.reachedBy)})};
    case BufferColumn::Size:
      return buffer.adopted ? TableCell{.text = "unknown", .tone = CellTone::Muted}
                            : bytesCell(buffer.bytes);
    case BufferColumn::Flags: {
      // The telling flags come first, since the end may be cut.
      QStringList flags;
      for (const std::string& flag : flagNames(buffer.flags))
        flag.ends_with("_PTR") ? flags.prepend(toQt(flag)) : flags.append(toQt(flag));
      return {dotted(flags)};
    }
    case BufferColumn::Verdict:
      return verdictCell(overview, buffer);
    case BufferColumn::Copied: {
      if (buffer.zeroCopy.copiedBytes == 0) return {};
      TableCell cell = bytesCell(buffer.zeroCopy.copiedBytes);
      if (buffer.zeroCopy.isEstimated) cell.text.prepend("about ");
      cell.tip = toQt(copiesText(buffer.zeroCopy));
      return cell;
    }
    case BufferColumn::Maps:
      return buffer.maps == 0 ? TableCell() : countCell(buffer.maps);
    case BufferColumn::Lifetime:
      return lifetimeCell(overview, buffer);
    case BufferColumn::Site:
      return placeCell(overview.places.at(buffer.createdAt));
    case BufferColumn::Worst:
      break;
  }
  if (!worst) return {};
  return {.text = toQt(worst->rule),
          .rank = -1 - number(worst->severity),
          .mark = worst->severity,
          .tip = toQt(worst->title)};
}

struct BufferListing {
  TableRows rows;
  bool anyMatches = false;
};

BufferListing listBuffers(const std::shared_ptr<const Overview>& overview, const QString& filter,
                          TimeRange alive, TableSort sort) {
  auto worst = std::make_shared<std::unordered_map<BufferId, const Finding*>>();
  for (const Finding& finding : overview->findings)
    for (const BufferId id : finding.buffers) worst->emplace(id, &finding);

  BufferListing listing;
  for (std::size_t item = 0; item < overview->buffers.size(); ++item) {
    const BufferInfo& buffer = overview->buffers[item];
    if (!overview->matches(buffer, filter)) continue;
    listing.anyMatches = true;
    if (buffer.created <= alive.to && buffer.released >= alive.from)
      listing.rows.entries.push_back({number(buffer.id), item});
  }
  listing.rows.cell = [overview, worst](std::size_t item, int column) {
    const BufferInfo& buffer = overview->buffers[item];
    const auto found = worst->find(buffer.id);
    return bufferCell(*overview, buffer, found == worst->end() ? nullptr : found->second,
                      static_cast<BufferColumn>(column));
  };
  listing.rows.sortBy(sort);
  return listing;
}

}  // namespace

BuffersPage::BuffersPage(Document& document)
    : TabPage(document),
      table_(new Table("Buffers", {{"Id", TableColumn::Whole},
                                   {"Name", TableColumn::Main},
                                   {"Kind", TableColumn::Whole},
                                   {"Size", TableColumn::Amount},
                                   {"Flags"},
                                   {"Zero-copy", TableColumn::Whole},
                                   {"Copied", TableColumn::Amount},
                                   {"Maps", TableColumn::Amount},
                                   {"Lifetime", TableColumn::Amount},
                                   {"Created at"},
                                   {"Worst finding"}})),
      onlyAlive_(addSwitch("Alive in view", "Only the buffers that live in the timeline's range")) {
  content().addWidget(table_);
  setFocusProxy(table_);
  table_->sortElsewhere([this] { invalidate(); });
  connect(&document, &Document::selectionChanged, this, &BuffersPage::markSelection);
  connect(&document, &Document::rangeChanged, this, [this] {
    if (onlyAlive_->isChecked()) invalidate();
  });
  markSelection();
}

void BuffersPage::refresh() {
  const std::shared_ptr<const Overview> overview = document_.overview();
  const TimeRange alive = onlyAlive_->isChecked() ? document_.range() : TimeRange{0, kOpenEnd};
  query_.ask(
      [overview, alive, filter = document_.filter(), sort = table_->sort()](
          Session&, const std::stop_token&) { return listBuffers(overview, filter, alive, sort); },
      [this, overview](BufferListing listing) {
        listing.rows.choose = [this, overview](std::size_t item, RowChoice) {
          const BufferInfo& buffer = overview->buffers[item];
          document_.reveal(Selection{.buffer = buffer.id});
        };
        const std::size_t shown = listing.rows.entries.size();
        const std::size_t all = overview->buffers.size();
        setNote(shown == 0 || shown == all
                    ? QString()
                    : toQt(countText(shown) + " of " + counted(all, "buffer") + "."));
        explainEmptiness(listing.anyMatches);
        table_->setRows(std::move(listing.rows));
      });
}

void BuffersPage::explainEmptiness(bool anyMatches) {
  const Overview& overview = *document_.overview();
  if (anyMatches)
    table_->setEmptyText("No buffer is alive in view",
                         "Move the timeline, or turn off “Alive in view”.");
  else if (!overview.buffers.empty())
    table_->setFilteredOutText("buffers", document_.filter());
  else if (overview.summary.finished)
    table_->setEmptyText("No buffers", "The program created none. Calls shows what it did.");
  else
    table_->setEmptyText("No buffers so far", "They appear here as the program creates them.");
}

void BuffersPage::forget() { table_->clearRows(); }

void BuffersPage::markSelection() { table_->mark(number(document_.selection().buffer)); }

}  // namespace bufscope
