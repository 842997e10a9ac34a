#include "views/timeline/timeline_view.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "model/query/framing.h"
#include "model/query/time_text.h"
#include "views/shared/text.h"
#include "views/timeline/lane_painter.h"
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
      lanes_(document),
      scrollBar_(new QScrollBar(Qt::Vertical, this)),
      laneQuery_(document.runner()),
      minimapQuery_(document.runner()),
      framingQuery_(document.runner()),
      linkQuery_(document.runner()),
      seekQuery_(document.runner()),
      tooltipQuery_(document.runner()),
      followedLength_(kFirstFollowedLength) {
  setAccessibleName("Timeline");
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMouseTracking(true);
  scrollBar_->setAccessibleName("Lanes");
  scrollBar_->setSingleStep(32);
  scrollBar_->setCursor(Qt::ArrowCursor);

  connect(scrollBar_, &QScrollBar::valueChanged, this, &TimelineView::requestLanes);
  connect(&document, &Document::cleared, this, &TimelineView::forgetSession);
  connect(&document, &Document::overviewChanged, &lanes_, &LaneList::takeOverview);
  connect(&document, &Document::revealRequested, this, &TimelineView::revealSelection);
  connect(&document, &Document::stepFocused, this, &TimelineView::showStep);
  connect(&document, &Document::selectionChanged, this, &TimelineView::takeSelection);
  connect(&document, &Document::rangeChanged, this, [this] {
    if (document_.range() != range_) showRange(document_.range());
  });
  connect(&document, &Document::filterChanged, this, [this] {
    seekQuery_.cancel();
    lanes_.takeFilter();
    // The matches must not lie above the view.
    if (document_.filter().isEmpty())
      scrollToCurrentLane();
    else
      scrollBar_->setValue(0);
  });
  connect(&lanes_, &LaneList::changed, this, &TimelineView::takeLayout);
  lanes_.takeOverview();
}

void TimelineView::forgetSession() {
  for (QueryChannel* query :
       {&laneQuery_, &framingQuery_, &linkQuery_, &seekQuery_, &tooltipQuery_})
    query->cancel();
  data_ = {};
  minimap_ = {};
  links_ = {};
  targets_.clear();
  measured_.reset();
  currentLane_.reset();
  history_ = {};
  lanes_.forgetSession();
  scrollBar_->setValue(0);
  followedLength_ = kFirstFollowedLength;
  following_ = true;
  emit followingChanged(true);
}

void TimelineView::takeOverview() {
  const std::shared_ptr<const Overview> overview = lanes_.overview();
  requestLinks();
  if (following_ && !overview->summary.finished) {
    followLatest();
  } else if (following_) {
    setFollowing(false);
    moveTo(run());
    if (document_.selection().hasFinding()) revealSelection();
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

void TimelineView::takeLayout(const LaneLayout& before, bool hasNewOverview) {
  // Lanes that come or go above the view must not push away what the user looks at.
  const int scroll = scrollBar_->value();
  const int edge = scroll + pinnedHeight_;
  const std::vector<Lane> topmost = before.between(edge, edge + 1);
  arrange();
  if (scroll > 0 && !topmost.empty()) {
    if (const Lane* moved = lanes_.layout().find(topmost.front().id)) {
      const int into = edge - topmost.front().top;
      scrollBar_->setValue(moved->top + (into < moved->height ? into : 0) - pinnedHeight_);
    }
  }
  if (std::exchange(scrollsToCurrentLane_, false)) scrollToCurrentLane();
  describe();
  requestLanes();
  if (hasNewOverview) takeOverview();
}

void TimelineView::takeSelection() {
  step_.reset();
  links_ = {};
  currentLane_ = laneOf(*lanes_.overview(), document_.selection());
  // A finding that comes during a run is selected, and nothing else brings its lane into view.
  if (following_) scrollToCurrentLane();
  requestLinks();
  update();
}

void TimelineView::requestLinks() {
  linkQuery_.ask(
      [overview = lanes_.overview(), selection = document_.selection()](Session& session,
                                                                        const std::stop_token&) {
        return loadLinks(session, *overview, withLane(session, *overview, selection));
      },
      [this](SelectionLinks links) {
        links_ = std::move(links);
        if (!currentLane_) currentLane_ = links_.lane;
        describe();
        update();
      });
}

void TimelineView::describe() {
  QStringList parts;
  if (const Lane* lane = currentLane()) {
    parts << painterFor(lane->id.kind).name(*lanes_.overview(), *lane);
    if (lane->opens()) parts << (lane->open ? "open" : "closed");
    if (lane->pinned) parts << "pinned";
  }
  if (!links_.description.isEmpty()) parts << links_.description;
  const QString description = parts.isEmpty() ? "Nothing selected" : parts.join(", ");
  if (description != accessibleDescription()) setAccessibleDescription(description);
}

void TimelineView::arrange() {
  const LaneLayout& layout = lanes_.layout();
  areas_ = timelineAreas(*lanes_.overview(), size(), wholeLegend_);
  const int page = static_cast<int>(areas_.lanes.height());
  pinnedHeight_ = lanes_.pinnedHeight(page * 2 / 3);
  const bool scrolls = layout.height() > page;
  if (scrolls) {
    for (QRectF* area : {&areas_.minimap, &areas_.ruler, &areas_.frames, &areas_.lanes})
      area->setWidth(width() - kScrollBarWidth);
  }
  scrollBar_->setGeometry(width() - kScrollBarWidth, static_cast<int>(areas_.lanes.top()),
                          kScrollBarWidth, page);
  scrollBar_->setPageStep(page - pinnedHeight_);
  scrollBar_->setRange(0, std::max(layout.height() - page, 0));
  scrollBar_->setVisible(scrolls);
}

std::vector<Lane> TimelineView::lanesInView(int margin) const {
  const int top = scrollBar_->value() + pinnedHeight_;
  std::vector<Lane> lanes = lanes_.layout().between(0, pinnedHeight_);
  for (Lane& lane : lanes_.layout().between(std::max(top - margin, pinnedHeight_),
                                            top + scrollBar_->pageStep() + margin))
    lanes.push_back(std::move(lane));
  return lanes;
}

void TimelineView::requestLanes() {
  laneQuery_.ask(
      [overview = lanes_.overview(), shown = scale(), lanes = lanesInView(kScrollMargin)](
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
  range_ = range.keptWithin(run());
  requestLanes();
  document_.setRange(range_);
}

void TimelineView::showRange(TimeRange range, Move move) {
  framingQuery_.cancel();
  setFollowing(false);
  if (range.keptWithin(run()) != range_) history_.leave(range_, move);
  moveTo(range);
}

void TimelineView::stepZoomHistory(Direction direction) {
  const std::optional<TimeRange> range =
      direction == Direction::Back ? history_.back(range_) : history_.forward(range_);
  if (!range) return;
  framingQuery_.cancel();
  setFollowing(false);
  moveTo(*range);
}

void TimelineView::followLatest() {
  const Time now = std::clamp<Time>(lanes_.overview()->summary.duration, 0, run().to);
  const Time end = now + followedLength_ / 50;
  moveTo({end - followedLength_, end});
}

void TimelineView::setFollowing(bool following) {
  if (following == following_) return;
  following_ = following;
  if (following) {
    framingQuery_.cancel();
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

void TimelineView::showWholeLegend(bool whole) {
  wholeLegend_ = whole;
  arrange();
  requestLanes();
}

const Lane* TimelineView::currentLane() const {
  return currentLane_ ? lanes_.layout().holderOf(*currentLane_) : nullptr;
}

const Lane* TimelineView::laneAt(double y) const {
  if (y < areas_.lanes.top() || y >= areas_.lanes.bottom()) return nullptr;
  int at = static_cast<int>(y - areas_.lanes.top());
  if (at >= pinnedHeight_) at += scrollBar_->value();
  const std::vector<Lane> lanes = lanes_.layout().between(at, at + 1);
  return lanes.empty() ? nullptr : lanes_.layout().find(lanes.front().id);
}

void TimelineView::selectLane(std::optional<LaneId> lane) {
  seekQuery_.cancel();
  document_.select(lane ? ownerOf(*lanes_.overview(), *lane) : Selection{});
  currentLane_ = lane;
  describe();
  update();
}

void TimelineView::select(const Target& target) {
  const Selection selection = selectionOf(target);
  if (!target.span && target.buffer == BufferId{}) return selectLane(target.lane);
  if (!selection.hasFinding() || laneOf(*lanes_.overview(), selection)) {
    seekQuery_.cancel();
    return document_.select(selection);
  }
  // A mark on a fold does not say which member it belongs to.
  seekQuery_.ask(
      [overview = lanes_.overview(), selection](Session& session, const std::stop_token&) {
        return withLane(session, *overview, selection);
      },
      [this](const Selection& placed) { document_.select(placed); });
}

void TimelineView::scrollToCurrentLane() {
  scrollsToCurrentLane_ = lanes_.isArranging();
  const Lane* lane = currentLane();
  if (!lane || lane->top < pinnedHeight_) return;
  const int lowest = lane->bottom() - pinnedHeight_ - scrollBar_->pageStep();
  int scroll = scrollBar_->value();
  if (scroll < lowest) {
    // So that the topmost lane is whole.
    const int edge = lowest + pinnedHeight_ - 1;
    const std::vector<Lane> cut = lanes_.layout().between(edge, edge + 1);
    scroll = cut.empty() ? lowest : cut.front().bottom() - pinnedHeight_;
  }
  scrollBar_->setValue(std::min(scroll, lane->top - pinnedHeight_));
}

void TimelineView::stepLane(Direction direction) {
  const std::vector<Lane>& all = lanes_.layout().lanes();
  const Lane* lane = currentLane();
  if (!lane)
    lane = laneAt(areas_.lanes.top());
  else if (lane == (direction == Direction::Back ? &all.front() : &all.back()))
    return scrollToCurrentLane();
  else
    lane += direction == Direction::Back ? -1 : 1;
  if (lane) selectLane(lane->id);
  scrollToCurrentLane();
}

SeekStart TimelineView::seekStart(Direction direction) const {
  return {document_.selection(), direction == Direction::Forward ? range_.from : range_.to,
          direction};
}

void TimelineView::stepInLane(Direction direction) {
  if (!currentLane()) stepLane(direction);
  const Lane* lane = currentLane();
  if (!lane) return;
  const std::shared_ptr<const Overview> overview = lanes_.overview();
  seekQuery_.ask(
      [overview, tracks = painterFor(lane->id.kind).tracks(*overview, *lane),
       start = seekStart(direction)](Session& session, const std::stop_token& stop) {
        return seekInLane(session, *overview, tracks, start, stop);
      },
      [this](const std::optional<Selection>& next) {
        if (!next) return;
        document_.select(*next);
        scrollToCurrentLane();
        if (!range_.padded(-0.02).contains(next->time))
          showRange(range_.centredOn(next->time), Move::Nudge);
      });
}

void TimelineView::stepToHit(Direction direction) {
  if (document_.filter().isEmpty()) return;
  seekQuery_.ask(
      [overview = lanes_.overview(), text = document_.filter(), start = seekStart(direction)](
          Session& session, const std::stop_token& stop) {
        return seekText(session, *overview, text, start, stop);
      },
      [this](const std::optional<Selection>& hit) {
        if (hit) document_.reveal(*hit);
        emit searched(hit.has_value());
      });
}

void TimelineView::revealSelection() {
  setFollowing(false);
  framingQuery_.ask(
      [overview = document_.overview(), selection = document_.selection(), shown = range_,
       whole = run()](Session& session, const std::stop_token&) {
        const SelectionLinks links =
            loadLinks(session, *overview, withLane(session, *overview, selection));
        const Finding* finding = overview->finding(selection.finding);
        const bool isLifetime =
            !selection.span && !selection.hasFinding() && selection.call == CallId{};
        TimeRange range = shown;
        if (finding)
          range = frameFinding(session, *finding, selection.time, whole);
        else if (links.extent && !(isLifetime && links.extent->contains(shown.from) &&
                                   links.extent->contains(shown.to) && selection.time == 0))
          range = frameExtent(*links.extent, shown, whole);
        return std::pair(links.lane, range);
      },
      [this](const std::pair<std::optional<LaneId>, TimeRange>& place) {
        if (place.first) {
          currentLane_ = place.first;
          lanes_.revealLane(*place.first);
        }
        scrollToCurrentLane();
        showRange(place.second);
      });
}

void TimelineView::showStep(const Step& step) {
  step_ = step;
  if (!range_.contains(step.time)) showRange(range_.centredOn(step.time));
  update();
}

void TimelineView::focusSelection() {
  const std::optional<TimeRange> extent = measured_ ? measured_ : links_.extent;
  if (!measured_) scrollToCurrentLane();
  if (!extent) return;
  const TimeRange subject = *extent;
  const TimeRange centred = range_.centredOn(subject.centre()).keptWithin(run());
  if (centred != range_)
    showRange(centred);
  else if (subject.length() > 0)
    showRange(subject.padded(0.1));
  else
    revealSelection();
}

void TimelineView::showTooltip(const QHelpEvent& help) {
  tooltipQuery_.cancel();
  const Target* target = targetAt(targets_, help.pos());
  if (!target) return QToolTip::hideText();
  const auto show = [this, at = help.globalPos(),
                     area = target->area.toAlignedRect()](const QString& text) {
    QToolTip::showText(at, plainTooltip(text), this, area);
  };
  const QString text = tooltipOf(*target, *lanes_.overview(), data_);
  show(text);
  if (!target->span || target->span->kind != SpanKind::WaitingCall || target->span->count > 1)
    return;
  tooltipQuery_.ask(
      [call = target->span->call](Session& session, const std::stop_token&) {
        return session.times().wait(call);
      },
      [show, text](const std::optional<WaitTimes>& wait) {
        if (wait && QToolTip::isVisible()) show(text + "\nThe wait: " + toQt(waitText(*wait)));
      });
}

bool TimelineView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  showTooltip(*static_cast<QHelpEvent*>(event));
  return true;
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), themeOf(palette()).panel);
  const Lane* current = currentLane();
  targets_ =
      paintTimeline(painter, {.theme = themeOf(palette()),
                              .overview = *lanes_.overview(),
                              .data = data_,
                              .minimap = minimap_,
                              .areas = areas_,
                              .scale = scale(),
                              .lanes = lanesInView(0),
                              .layout = &lanes_.layout(),
                              .scroll = scrollBar_->value(),
                              .pinnedHeight = pinnedHeight_,
                              .selection = document_.selection(),
                              .links = links_,
                              .currentLane = current ? std::optional(current->id) : std::nullopt,
                              .step = step_,
                              .measured = measured_,
                              .filter = document_.filter(),
                              .orderText = lanes_.orderText(),
                              .interactive = true,
                              .wholeLegend = wholeLegend_});
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
  arrange();
  requestLanes();
}

}  // namespace bufscope
