#include "views/timeline/timeline_view.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "views/shared/text.h"
#include "views/timeline/framing.h"
#include "views/timeline/targets.h"
#include "views/timeline/timeline_painter.h"

namespace bufscope {
namespace {

constexpr Time kFirstFollowedLength = 500'000'000;
constexpr int kScrollBarWidth = 10;
/// Lanes this near the view are read too, so that a turn of the wheel uncovers no blank.
constexpr int kScrollMargin = 120;

}  // namespace

TimelineView::TimelineView(Document& document)
    : document_(document),
      scrollBar_(new QScrollBar(Qt::Vertical, this)),
      laneQuery_(document.runner()),
      minimapQuery_(document.runner()),
      framingQuery_(document.runner()),
      followedLength_(kFirstFollowedLength) {
  setAccessibleName("Timeline");
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  scrollBar_->setSingleStep(32);
  scrollBar_->setCursor(Qt::ArrowCursor);

  connect(scrollBar_, &QScrollBar::valueChanged, this, &TimelineView::requestLanes);
  connect(&document, &Document::cleared, this, &TimelineView::forgetSession);
  connect(&document, &Document::overviewChanged, this, &TimelineView::takeOverview);
  connect(&document, &Document::revealRequested, this, &TimelineView::frameSelectedFinding);
  connect(&document, &Document::stepFocused, this, &TimelineView::showStep);
  connect(&document, &Document::selectionChanged, this, [this] {
    step_.reset();
    update();
  });
  takeOverview();
}

void TimelineView::forgetSession() {
  framingQuery_.cancel();
  data_ = {};
  minimap_ = {};
  targets_.clear();
  measured_.reset();
  layout_ = {};
  scrollBar_->setValue(0);
  followedLength_ = kFirstFollowedLength;
  following_ = true;
  emit followingChanged(true);
}

void TimelineView::takeOverview() {
  const std::shared_ptr<const Overview> overview = document_.overview();
  // Lanes that a live run adds above the view must not push away what the user looks at.
  const int scroll = scrollBar_->value();
  const std::vector<Lane> topmost = layout_.between(scroll, scroll + 1);
  layout_ = layOut(*overview, allLanes(*overview));
  arrange();
  if (scroll > 0 && !topmost.empty()) {
    if (const std::optional<Lane> moved = layout_.find(topmost.front().id))
      scrollBar_->setValue(scroll + moved->top - topmost.front().top);
  }

  if (!following_) {
    requestLanes();
  } else if (!overview->summary.finished) {
    followLatest();
  } else {
    showRange(run());
    frameSelectedFinding();
  }
  minimapQuery_.ask(
      [overview](Session& session, const std::stop_token& stop) {
        return loadMinimap(session, *overview, stop);
      },
      [this](MinimapData minimap) {
        minimap_ = std::move(minimap);
        update();
      });
}

void TimelineView::arrange() {
  areas_ = timelineAreas(*document_.overview(), size());
  const int page = static_cast<int>(areas_.lanes.height());
  const bool scrolls = layout_.height() > page;
  if (scrolls) {
    for (QRectF* area : {&areas_.minimap, &areas_.ruler, &areas_.lanes})
      area->setWidth(width() - kScrollBarWidth);
  }
  scrollBar_->setGeometry(width() - kScrollBarWidth, static_cast<int>(areas_.lanes.top()),
                          kScrollBarWidth, page);
  scrollBar_->setPageStep(page);
  scrollBar_->setRange(0, std::max(layout_.height() - page, 0));
  scrollBar_->setVisible(scrolls);
}

void TimelineView::requestLanes() {
  const int top = scrollBar_->value();
  laneQuery_.ask(
      [overview = document_.overview(), shown = scale(),
       lanes = layout_.between(top - kScrollMargin, top + scrollBar_->pageStep() + kScrollMargin)](
          Session& session, const std::stop_token& stop) {
        return loadLanes(session, *overview, lanes, shown, stop);
      },
      [this](LaneData answer) {
        data_ = std::move(answer);
        update();
      });
  update();
}

void TimelineView::moveTo(TimeRange range) {
  framingQuery_.cancel();
  range_ = range.keptWithin(run());
  requestLanes();
}

void TimelineView::showRange(TimeRange range) {
  setFollowing(false);
  moveTo(range);
}

void TimelineView::followLatest() {
  const Time now = std::clamp<Time>(document_.overview()->summary.duration, 0, run().to);
  const Time end = now + followedLength_ / 50;
  moveTo({end - followedLength_, end});
}

void TimelineView::setFollowing(bool following) {
  if (following == following_) return;
  following_ = following;
  if (following) {
    followedLength_ = range_.length();
    followLatest();
  }
  emit followingChanged(following);
}

void TimelineView::setMeasured(std::optional<TimeRange> range) {
  measured_ = range;
  update();
}

void TimelineView::scrollLanes(int pixels) { scrollBar_->setValue(scrollBar_->value() + pixels); }

void TimelineView::scrollToSelection() {
  const std::optional<LaneId> id = laneOf(*document_.overview(), document_.selection());
  const std::optional<Lane> lane = id ? layout_.find(*id) : std::nullopt;
  if (!lane) return;
  const int lowest = lane->bottom() - scrollBar_->pageStep();
  scrollBar_->setValue(std::min(std::max(scrollBar_->value(), lowest), lane->top));
}

void TimelineView::frameSelectedFinding() {
  const std::shared_ptr<const Overview> overview = document_.overview();
  const Finding* finding = overview->finding(document_.selection().finding);
  if (!finding) return;
  setFollowing(false);
  framingQuery_.ask(
      [overview, finding, time = document_.selection().time](Session& session,
                                                             const std::stop_token&) {
        return frameFinding(session, *overview, *finding, time);
      },
      [this](TimeRange range) {
        scrollToSelection();
        moveTo(range);
      });
}

void TimelineView::showStep(const Step& step) {
  step_ = step;
  if (!range_.contains(step.time)) showRange(range_.centredOn(step.time));
  update();
}

void TimelineView::focusSelection() {
  const Selection& selection = document_.selection();
  const BufferInfo* buffer = document_.overview()->buffer(selection.buffer);
  TimeRange subject{selection.time, selection.time};
  if (measured_)
    subject = *measured_;
  else if (selection.span)
    subject = {selection.span->start, std::min(selection.span->end, run().to)};
  else if (!selection.hasFinding() && buffer)
    subject = {buffer->created, std::min(buffer->released, run().to)};
  else if (!selection.hasFinding())
    return;

  if (!measured_) scrollToSelection();
  const TimeRange centred = range_.centredOn(subject.centre()).keptWithin(run());
  if (centred != range_)
    showRange(centred);
  else if (subject.length() > 0)
    showRange(subject.padded(0.1));
  else
    frameSelectedFinding();
}

bool TimelineView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  if (const Target* target = targetAt(targets_, help->pos())) {
    QToolTip::showText(help->globalPos(),
                       plainTooltip(tooltipOf(*target, *document_.overview(), data_)), this,
                       target->area.toAlignedRect());
  } else {
    QToolTip::hideText();
  }
  return true;
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), themeOf(palette()).panel);
  const int top = scrollBar_->value();
  targets_ = paintTimeline(painter, {.theme = themeOf(palette()),
                                     .overview = *document_.overview(),
                                     .data = data_,
                                     .minimap = minimap_,
                                     .areas = areas_,
                                     .scale = scale(),
                                     .lanes = layout_.between(top, top + scrollBar_->pageStep()),
                                     .scroll = top,
                                     .selection = document_.selection(),
                                     .step = step_,
                                     .measured = measured_});
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
  arrange();
  requestLanes();
}

}  // namespace bufscope
