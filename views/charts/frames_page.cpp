#include "views/charts/frames_page.h"

#include <algorithm>

#include <QBoxLayout>
#include <QCheckBox>

#include "model/data/wording.h"
#include "model/query/time_text.h"
#include "views/charts/bar_chart.h"
#include "views/shared/empty_state.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/tables/call_list.h"
#include "views/tables/table.h"

namespace bufscope {
namespace {

constexpr std::size_t kMostFrameBars = 200;

/// In the order of TimePart.
std::vector<BarKind> frameCauses() {
  return {{"kernels", &Theme::kernelWrite},
          {"copies", &Theme::transferWrite, Qt::VerPattern},
          {"cache maintenance", &Theme::cache, Qt::CrossPattern},
          {"maps and other commands", &Theme::mapWrite, Qt::BDiagPattern},
          {"bufscope's checks", &Theme::callback, Qt::Dense5Pattern},
          {"waiting, no device times", &Theme::waitingCall, Qt::DiagCrossPattern},
          {"idle", &Theme::waitingCall, Qt::FDiagPattern},
          {"host work", &Theme::call}};
}

ChartBar barOfFrames(const FrameBucket& bucket) {
  const FrameTimes& frame = bucket.worst;
  std::string text = "Frame " + countText(bucket.worstNumber);
  if (bucket.count > 1)
    text += ", the longest of " + countText(bucket.first) + " to " +
            countText(bucket.first + bucket.count - 1) + ",";
  text += " took " + durationText(frame.duration) + ": " + splitText(frame.split, frame.duration);
  return {{frame.split.parts.begin(), frame.split.parts.end()},
          bucket.covers,
          toQt(countText(bucket.first)),
          toQt(text)};
}

QString framesSentence(const FrameSummary& frames, const QString& place) {
  const QString source =
      frames.fromMarks
          ? "between BUFSCOPE_FRAME marks"
          : QString("each assumed to end with the %1 at %2").arg(toQt(frames.function), place);
  return QString("%1, median %2, longest %3, %4: %5.")
      .arg(toQt(counted(frames.count, "frame")), toQt(durationText(frames.median)),
           toQt(durationText(frames.longest)), source,
           toQt(splitText(frames.split, frames.duration)));
}

TableCell waitCell(const WaitTimes& site, const Places& places, int column) {
  if (column == 0) return {toQt(site.function)};
  if (column == 1) return placeCell(places.at(site.stack));
  if (column == 2) return {site.behindRan > 0 ? toQt(site.behind) : QString()};
  if (column == 3) return countCell(site.calls);
  TableCell cell = durationCell(column == 4   ? site.duration
                                : column == 5 ? site.earlier
                                              : site.own());
  if (column > 4 && site.unsplit == site.duration)
    cell = {.text = "unknown", .tone = CellTone::Muted};
  cell.tip = toQt(durationText(site.duration) + ": " + waitText(site) + ".");
  return cell;
}

}  // namespace

struct FramesPage::Frames {
  std::optional<FrameSummary> summary;
  Places places;
  std::vector<FrameBucket> buckets;
};

struct FramesPage::Waits {
  std::vector<WaitTimes> sites;
  Places places;
};

FramesPage::FramesPage(Document& document)
    : TabPage(document),
      figure_(new QWidget),
      sentence_(paragraphLabel(TextRole::Small)),
      chart_(new BarChart("Frame time", BarChart::Order::ByTime)),
      empty_(new EmptyState),
      waits_(new Table("Blocking calls", {{"Blocking call", TableColumn::Main},
                                          {"Where"},
                                          {"Waits mostly for"},
                                          {"Calls", TableColumn::Amount},
                                          {"Blocked", TableColumn::Amount},
                                          {"For earlier commands", TableColumn::Amount},
                                          {"Its own work", TableColumn::Amount}})),
      listsWaits_(addSwitch("Blocking calls", "List the call sites that block, for the whole run")),
      search_(document.runner()) {
  auto* column = new QVBoxLayout(figure_);
  column->setContentsMargins({});
  column->setSpacing(0);
  sentence_->setContentsMargins(12, 4, 12, 0);
  column->addWidget(sentence_);
  column->addWidget(chart_, 1);
  figure_->setFocusProxy(chart_);
  empty_->setFocusProxy(listsWaits_);
  for (QWidget* part : std::initializer_list<QWidget*>{figure_, empty_, waits_})
    content().addWidget(part);
  showOnly(figure_);

  chart_->onChosen = [this](std::size_t bar) {
    const FrameTimes& frame = buckets_[bar].worst;
    const Span span = spanOf(frame, document_.overview()->frames.value_or(FrameSummary()));
    document_.select({.span = span, .track = TrackKind::Frames, .time = span.start});
    showRange(TimeRange{span.start, span.end}.padded(0.05));
  };
  chart_->onDragged = [this](TimeRange covered) { showRange(covered); };
  connect(&document, &Document::rangeChanged, this,
          [this] { chart_->setWindow(document_.range()); });
  connect(&document, &Document::selectionChanged, this, &FramesPage::followSelection);
  chart_->setWindow(document.range());
  followSelection();
}

void FramesPage::showOnly(QWidget* part) {
  const bool hadFocus = hasFocus();
  for (QWidget* each : std::initializer_list<QWidget*>{figure_, empty_, waits_})
    if (each != part) each->hide();
  part->show();
  setFocusProxy(part);
  if (hadFocus) setFocus();
}

void FramesPage::refresh() {
  if (listsWaits_->isChecked()) {
    return query_.ask(
        [](Session& session, const std::stop_token&) {
          Waits waits{session.times().waitSites()};
          for (const WaitTimes& site : waits.sites) waits.places.add(session, site.stack);
          return waits;
        },
        [this](Waits waits) { showWaits(std::move(waits)); });
  }
  query_.ask(
      [](Session& session, const std::stop_token& stop) {
        Frames frames{session.times().frameSummary()};
        if (!frames.summary) return frames;
        frames.places.add(session, frames.summary->stack);
        frames.buckets = readFrameBuckets(session, *frames.summary, kMostFrameBars, stop);
        return frames;
      },
      [this](Frames frames) { showFrames(std::move(frames)); });
}

void FramesPage::showFrames(Frames frames) {
  buckets_ = std::move(frames.buckets);
  std::vector<ChartBar> bars;
  std::ranges::transform(buckets_, std::back_inserter(bars), barOfFrames);
  QString caption = "Click a frame for its details, or use ←, →, ↑ (the longest) and Enter.";
  if (!buckets_.empty() && buckets_.front().count > 1)
    caption.prepend(QString("Each bar is the longest of %1 frames. ").arg(buckets_.front().count));
  chart_->setBars(frameCauses(), std::move(bars), caption);
  if (frames.summary) {
    const Summary& run = document_.overview()->summary;
    sentence_->setText(framesSentence(*frames.summary, frames.places.at(frames.summary->stack)) +
                       (run.emulated ? " Emulation changes these times." : ""));
  }
  empty_->setText(document_.overview()->summary.finished ? "No frames" : "No frames so far",
                  "Frames need a blocking call that repeats, or a BUFSCOPE_FRAME() mark in the "
                  "program's loop. “Blocking calls” shows where it waits.");
  showOnly(frames.summary ? figure_ : empty_);
}

void FramesPage::showWaits(Waits waits) {
  const auto all = std::make_shared<const Waits>(std::move(waits));
  TableRows rows;
  for (std::size_t item = 0; item < all->sites.size(); ++item)
    rows.entries.push_back({number(all->sites[item].stack), item});
  rows.cell = [all](std::size_t item, int column) {
    return waitCell(all->sites[item], all->places, column);
  };
  rows.choose = [this, all](std::size_t item, RowChoice choice) {
    selectWait(all->sites[item].stack, choice == RowChoice::Activated);
  };
  rows.keepMatching(document_.filter(), 3);
  if (all->sites.empty())
    waits_->setEmptyText("No blocking calls", "The program has not waited for the device.");
  else
    waits_->setFilteredOutText("blocking calls", document_.filter());
  waits_->setRows(std::move(rows));
  showOnly(waits_);
}

/// The first such call from the start of the timeline's range, or else the run's first.
void FramesPage::selectWait(StackId stack, bool reveals) {
  search_.ask(
      [overview = document_.overview(), stack, inView = document_.range().from](
          Session& session, const std::stop_token& stop) {
        Selection found;
        for (const Time from : {inView, Time{0}}) {
          if (found.span) break;
          searchCalls(session, *overview, from, stop, [&](const Span& span, ThreadId thread) {
            if (span.stack == stack) found = selectionOfCall(span, thread);
            return !found.span;
          });
        }
        return found;
      },
      [this, reveals](const Selection& found) {
        if (found.span) reveals ? document_.reveal(found) : document_.select(found);
      });
}

void FramesPage::followSelection() {
  const Selection& selection = document_.selection();
  const bool hasMoment = selection.hasFinding() || selection.span;
  chart_->pointAt(hasMoment ? std::optional(selection.time) : std::nullopt);
  waits_->mark(number(selection.span ? selection.span->stack : StackId{}));
}

void FramesPage::forget() {
  search_.cancel();
  buckets_.clear();
  sentence_->clear();
  chart_->setBars({}, {}, {});
  waits_->clearRows();
}

}  // namespace bufscope
