#include "views/tables/calls_page.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QScrollBar>
#include <algorithm>

#include "model/data/wording.h"
#include "views/shared/text.h"
#include "views/tables/table.h"

namespace bufscope {
namespace {

constexpr std::size_t kCallsInPage = 500;
/// This far, the list reads on by itself to reach the selected call.
constexpr std::size_t kCallsToSelection = 10'000;
constexpr std::size_t kMostCallsListed = 100'000;

TableCell resultCell(const Overview& overview, const Span& span) {
  if (span.end == kOpenEnd)
    return {.text = overview.summary.finished ? "never returned" : "in progress",
            .tone = CellTone::Warning};
  if (span.kind == SpanKind::Callback) return {};
  return {.text = toQt(statusText(span.value)),
          .tone = span.value == 0 ? CellTone::Muted : CellTone::Error};
}

TableCell callCell(const Overview& overview, const ListedCall& call, CallColumn column) {
  const Span& span = call.span;
  switch (column) {
    case CallColumn::Start:
      return momentCell(span.start);
    case CallColumn::Function:
      return {span.kind == SpanKind::WaitingCall ? call.function + " (waits)" : call.function};
    case CallColumn::Thread: {
      const ThreadInfo* thread = overview.thread(call.thread);
      return {thread ? dotted({toQt(thread->name), overview.processText(thread->process)}) : ""};
    }
    case CallColumn::Duration:
      return span.end == kOpenEnd ? TableCell() : durationCell(span.end - span.start);
    case CallColumn::Result:
      return resultCell(overview, span);
    default:
      return placeCell(call.place);
  }
}

TableCell functionCell(const CallCount& count, int column) {
  if (column == 0) return {toQt(count.function)};
  if (column == 1) return countCell(count.calls);
  if (column == 3) return durationCell(count.duration);
  if (column == 4)
    return durationCell(count.duration / std::max<Time>(static_cast<Time>(count.calls), 1));
  TableCell failures = countCell(count.failures);
  failures.tone = count.failures == 0 ? CellTone::Muted : CellTone::Error;
  return failures;
}

}  // namespace

CallsPage::CallsPage(Document& document)
    : TabPage(document),
      calls_(new Table("Calls", {{"Start", TableColumn::Moment},
                                 {"Call", TableColumn::Main},
                                 {"Thread"},
                                 {"Duration", TableColumn::Amount},
                                 {"Result"},
                                 {"Where"}})),
      functions_(new Table("Calls by function", {{"Function", TableColumn::Main},
                                                 {"Calls", TableColumn::Amount},
                                                 {"Failed", TableColumn::Amount},
                                                 {"Total time", TableColumn::Amount},
                                                 {"Mean time", TableColumn::Amount}})),
      byFunction_(addSwitch("By function", "Add up the calls of the whole run")) {
  content().addWidget(calls_);
  content().addWidget(functions_);
  functions_->hide();
  setFocusProxy(calls_);
  calls_->sortElsewhere([this] { invalidate(); });
  connect(&document, &Document::selectionChanged, this, &CallsPage::followSelection);
  connect(&document, &Document::rangeChanged, this, [this] {
    if (!byFunction_->isChecked()) invalidate();
  });
  connect(calls_->verticalScrollBar(), &QScrollBar::valueChanged, this, [this](int top) {
    if (reading_ || top + kCallsInPage / 5 < read_.size() || !request_.resumeAt) return;
    wanted_ = std::min(read_.size() + kCallsInPage, kMostCallsListed);
    if (isVisible() && needsMore()) readBatch();
  });
  calls_->mark(number(document.selection().call));
}

void CallsPage::refresh() {
  const bool summed = byFunction_->isChecked();
  const bool hadFocus = hasFocus();
  calls_->setVisible(!summed);
  functions_->setVisible(summed);
  setFocusProxy(summed ? functions_ : calls_);
  if (hadFocus) setFocus();
  if (summed) {
    reading_ = true;
    return query_.ask([](Session& session, const std::stop_token&) { return session.callCounts(); },
                      [this](std::vector<CallCount> counts) { showFunctions(std::move(counts)); });
  }
  const CallRequest request{document_.range(), document_.filter(), calls_->sort()};
  // While only the session grows, what the user has scrolled to is read again.
  if (request.range.from != request_.range.from || request.filter != request_.filter ||
      request.sort != request_.sort || wanted_ == 0)
    wanted_ = kCallsInPage;
  request_ = request;
  read_.clear();
  readBatch();
}

void CallsPage::readBatch() {
  reading_ = true;
  request_.limit = std::max(kCallsInPage, wanted_ - std::min(wanted_, read_.size()));
  query_.ask(
      [overview = document_.overview(), request = request_](Session& session,
                                                            const std::stop_token& stop) {
        return readCalls(session, *overview, request, stop);
      },
      [this](CallBatch batch) { takeBatch(std::move(batch)); });
}

void CallsPage::takeBatch(CallBatch batch) {
  std::ranges::move(batch.calls, std::back_inserter(read_));
  if (!request_.byTime()) keepFirstCalls(read_, request_.sort, kCallsInPage);
  request_.resumeAt = batch.next;
  if (!needsMore()) return showCalls();
  if (!isVisible()) return invalidate();
  if (!request_.byTime() || read_.size() < kCallsInPage) {
    const auto done = static_cast<double>(*batch.next - request_.range.from);
    const auto whole = static_cast<double>(std::max<Time>(request_.range.length(), 1));
    setNote(QString("Reading the calls in view: %1%").arg(100 * done / whole, 0, 'f', 0));
  }
  readBatch();
}

bool CallsPage::needsMore() const {
  if (!request_.resumeAt) return false;
  if (!request_.byTime() || read_.size() < wanted_) return true;
  const Selection& selection = document_.selection();
  return selection.call != CallId{} && request_.range.contains(selection.time) &&
         selection.time >= *request_.resumeAt && read_.size() < kCallsToSelection;
}

void CallsPage::showCalls() {
  const auto calls = std::make_shared<const std::vector<ListedCall>>(read_);
  TableRows rows{.sort = request_.sort};
  for (std::size_t item = 0; item < calls->size(); ++item)
    rows.entries.push_back({number((*calls)[item].span.call), item});
  rows.cell = [calls, overview = document_.overview()](std::size_t item, int column) {
    return callCell(*overview, (*calls)[item], static_cast<CallColumn>(column));
  };
  rows.choose = [this, calls](std::size_t item, RowChoice choice) {
    // Revealing may move the range, and with it this list, so pointing only selects.
    const Selection selection = selectionOfCall((*calls)[item].span, (*calls)[item].thread);
    choice == RowChoice::Activated ? document_.reveal(selection) : document_.select(selection);
  };

  const QString count = toQt(countText(calls->size()));
  if (!request_.byTime() && calls->size() == kCallsInPage)
    setNote(QString("The first %1 in this order, of all calls in view.").arg(count));
  else if (request_.resumeAt && calls->size() >= kMostCallsListed)
    setNote(QString("The first %1 calls in view. Move the timeline for later ones.").arg(count));
  else if (request_.resumeAt)
    setNote(QString("The first %1 calls in view. Scroll down for more.").arg(count));
  else
    setNote({});
  if (document_.overview()->summary.calls == 0)
    calls_->setEmptyText("No calls so far", "They appear here once the program uses OpenCL.");
  else if (request_.filter.isEmpty())
    calls_->setEmptyText("No calls in view", "Move the timeline or zoom out.");
  else
    calls_->setFilteredOutText("calls in view", request_.filter);
  calls_->setRows(std::move(rows));
  reading_ = false;
}

void CallsPage::showFunctions(std::vector<CallCount> counts) {
  const auto all = std::make_shared<const std::vector<CallCount>>(std::move(counts));
  TableRows rows;
  for (std::size_t item = 0; item < all->size(); ++item)
    rows.entries.push_back({std::hash<std::string>()((*all)[item].function), item});
  rows.cell = [all](std::size_t item, int column) { return functionCell((*all)[item], column); };
  rows.choose = [this, all](std::size_t item, RowChoice choice) {
    if (choice != RowChoice::Activated) return;
    document_.setFilter(toQt((*all)[item].function));
    byFunction_->setChecked(false);
  };
  rows.keepMatching(document_.filter(), 1);
  if (all->empty())
    functions_->setEmptyText("No calls so far", "They appear here once the program uses OpenCL.");
  else
    functions_->setFilteredOutText("functions", document_.filter());
  setNote(rows.entries.empty()
              ? ""
              : "Of the whole run. Enter or a double click lists a function's calls in view.");
  functions_->setRows(std::move(rows));
}

void CallsPage::followSelection() {
  calls_->mark(number(document_.selection().call));
  if (!reading_ && needsMore()) isVisible() ? readBatch() : invalidate();
}

void CallsPage::forget() {
  request_ = {};
  read_.clear();
  wanted_ = 0;
  calls_->clearRows();
  functions_->clearRows();
}

}  // namespace bufscope
