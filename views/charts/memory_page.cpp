#include "views/charts/memory_page.h"

#include <QBoxLayout>

#include "views/charts/level_chart.h"
#include "views/shared/text.h"
#include "views/tables/table.h"

namespace bufscope {

struct MemoryPage::Contents {
  Time columnWidth = 1;
  std::vector<Span> bytes;
  std::vector<Span> events;
  std::vector<MemorySite> sites;
  std::vector<SiteBand> bands;
  Places places;
};

MemoryPage::MemoryPage(Document& document)
    : TabPage(document),
      bytes_(new LevelChart(document, TrackKind::LiveBytes)),
      events_(new LevelChart(document, TrackKind::LiveEvents)),
      sites_(new Table("Memory by line", {{"Name", TableColumn::Main},
                                          {"Buffers", TableColumn::Amount},
                                          {"Peak", TableColumn::Amount},
                                          {"Still held", TableColumn::Amount},
                                          {"Created at"}})) {
  content().addWidget(bytes_, 4);
  content().addWidget(sites_, 5);
  content().addWidget(events_, 2);
  setFocusProxy(bytes_);
  connect(&document, &Document::selectionChanged, this, &MemoryPage::followSelection);
}

std::shared_ptr<const MemoryPage::Contents> MemoryPage::read(Session& session,
                                                             const Overview& overview) {
  constexpr Time kColumns = 1000;
  const TimeRange run = TimeRange::ofRun(overview.summary.duration);
  const Time width = 1 + run.length() / kColumns;
  Contents contents{width, session.spans({TrackKind::LiveBytes}, run.from, run.to, width),
                    session.spans({TrackKind::LiveEvents}, run.from, run.to, width),
                    session.memorySites()};
  const std::size_t coloured = std::min(contents.sites.size(), lightTheme().series.size());
  contents.bands = bandsOf(overview, std::span(contents.sites).first(coloured), width);
  for (const MemorySite& site : contents.sites) contents.places.add(session, site.stack);
  return std::make_shared<const Contents>(std::move(contents));
}

void MemoryPage::refresh() {
  query_.ask(
      [overview = document_.overview()](Session& session, const std::stop_token&) {
        return read(session, *overview);
      },
      [this](std::shared_ptr<const Contents> contents) {
        contents_ = std::move(contents);
        bytes_->setLevels(contents_->bytes, contents_->bands, contents_->columnWidth);
        events_->setLevels(contents_->events);
        events_->setVisible(!contents_->events.empty());
        showSites();
        setNote(document_.filter().isEmpty() ? "" : "The charts show totals, whatever the filter.");
      });
}

void MemoryPage::showSites() {
  TableRows rows;
  for (std::size_t item = 0; item < contents_->sites.size(); ++item)
    rows.entries.push_back({number(contents_->sites[item].stack), item});
  rows.cell = [contents = contents_](std::size_t item, int column) {
    const MemorySite& site = contents->sites[item];
    if (column == 0) return TableCell{.text = toQt(site.name), .swatch = item};
    if (column == 1) return countCell(site.buffers);
    if (column == 2) return bytesCell(site.peakBytes);
    if (column == 4) return placeCell(contents->places.at(site.stack));
    return site.finalBytes > 0 ? bytesCell(site.finalBytes) : TableCell{"none", 0, CellTone::Muted};
  };
  rows.choose = [this, contents = contents_](std::size_t item, RowChoice) {
    const std::vector<StackId>& stacks = contents->sites[item].stacks;
    for (const BufferInfo& buffer : document_.overview()->buffers)
      if (std::ranges::count(stacks, buffer.createdAt) != 0)
        return document_.reveal(Selection{.buffer = buffer.id});
  };
  rows.keepMatching(document_.filter(), 5);
  if (contents_->sites.empty())
    sites_->setEmptyText("No lines to show", "Each line that creates buffers is listed here.");
  else
    sites_->setFilteredOutText("lines", document_.filter());
  sites_->setRows(std::move(rows));
  followSelection();
}

void MemoryPage::followSelection() {
  std::optional<std::uint64_t> key;
  const BufferInfo* buffer = document_.overview()->buffer(document_.selection().buffer);
  if (buffer != nullptr && contents_)
    for (const MemorySite& site : contents_->sites)
      if (std::ranges::count(site.stacks, buffer->createdAt) != 0) key = number(site.stack);
  sites_->mark(key);
}

void MemoryPage::forget() {
  contents_.reset();
  bytes_->setLevels({});
  events_->setLevels({});
  sites_->clearRows();
}

}  // namespace bufscope
