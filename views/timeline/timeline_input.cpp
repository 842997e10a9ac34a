#include "views/timeline/timeline_input.h"

#include <QAction>
#include <QMouseEvent>
#include <algorithm>
#include <cmath>

#include <QActionGroup>
#include <QContextMenuEvent>
#include <QMenu>
#include "views/timeline/targets.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

constexpr double kZoomStep = 1.4;
constexpr double kPanShare = 0.12;
constexpr double kPageShare = 0.8;
constexpr double kDragThreshold = 4;
constexpr double kWheelNotch = 120;
constexpr int kScrollStep = 60;

}  // namespace

TimelineInput::TimelineInput(TimelineView& view) : QObject(&view), view_(view) {
  view.installEventFilter(this);
  addViewActions();
  addSeparator();
  addSelectionActions();
  addSeparator();
  addLaneActions();
}

TimelineInput::~TimelineInput() = default;

void TimelineInput::addViewActions() {
  const auto pan = [this](double share) { panBy(share * view_.scale().width); };
  addAction("Zoom &In", {Qt::Key_W}, [this] { zoomByKey(1 / kZoomStep); });
  addAction("Zoom &Out", {Qt::Key_S}, [this] { zoomByKey(kZoomStep); });
  addAction("Pan &Left", {Qt::Key_A, Qt::Key_Left}, [pan] { pan(-kPanShare); });
  addAction("Pan &Right", {Qt::Key_D, Qt::Key_Right}, [pan] { pan(kPanShare); });
  const auto page = [this](double share) {
    view_.scrollLanes(static_cast<int>(share * view_.areas().lanes.height()));
  };
  addAction("Scroll Up", {Qt::Key_PageUp}, [page] { page(-kPageShare); });
  addAction("Scroll Down", {Qt::Key_PageDown}, [page] { page(kPageShare); });
  addAction("Zoom &Back", {Qt::Key_Backspace}, [this] { view_.stepZoomHistory(Direction::Back); });
  addAction("Zoom Forward", {Qt::SHIFT | Qt::Key_Backspace},
            [this] { view_.stepZoomHistory(Direction::Forward); });
  addAction("&Whole Run", {Qt::Key_Home}, [this] { view_.showRange(view_.run()); });
  follow_ = addAction("Follow Li&ve", {Qt::Key_End},
                      [this] { view_.setFollowing(follow_->isChecked()); });
  follow_->setCheckable(true);
  follow_->setChecked(view_.following());
  follow_->setIconText("Follow live");
  connect(&view_, &TimelineView::followingChanged, follow_, &QAction::setChecked);
}

void TimelineInput::addSelectionActions() {
  fit_ = addAction("Centre, Then &Fit Selection", {Qt::Key_F}, [this] { view_.focusSelection(); });
  addAction("&Clear Selection, Then Filter", {Qt::Key_Escape}, [this] {
    drag_ = Drag::None;
    Document& document = view_.document();
    if (document.selection() == Selection{} && !view_.measured()) document.setFilter({});
    view_.setMeasured({});
    view_.selectLane({});
  });
  addAction("Previous in Lane", {Qt::Key_Comma}, [this] { view_.stepInLane(Direction::Back); });
  addAction("Next in Lane", {Qt::Key_Period}, [this] { view_.stepInLane(Direction::Forward); });
  addAction("Lane &Above", {Qt::Key_Up}, [this] { view_.stepLane(Direction::Back); });
  addAction("Lane Below", {Qt::Key_Down}, [this] { view_.stepLane(Direction::Forward); });
  addAction("Filter and Searc&h", {Qt::Key_Slash}, [this] { emit view_.searchRequested(); });
  addAction("&Next Hit", {Qt::Key_Return, Qt::Key_Enter},
            [this] { view_.stepToHit(Direction::Forward); });
  addAction("Previous Hit", {Qt::SHIFT | Qt::Key_Return, Qt::SHIFT | Qt::Key_Enter},
            [this] { view_.stepToHit(Direction::Back); });
}

void TimelineInput::addLaneActions() {
  LaneList* lanes = &view_.lanes();
  const auto onLane = [this](const std::function<void(const Lane&)>& act) {
    return [this, act] {
      if (const Lane* lane = view_.currentLane()) act(Lane(*lane));
      view_.scrollToCurrentLane();
    };
  };
  open_ = addAction("Open or Close Lane", {Qt::Key_Space}, onLane([lanes](const Lane& lane) {
                      if (lane.opens()) lanes->setOpen(lane.id, !lane.open);
                    }));
  pin_ = addAction("&Pin or Unpin Lane", {Qt::Key_P},
                   onLane([lanes](const Lane& lane) { lanes->togglePinned(lane.id); }));
  events_ = addAction("Show or Hide Held &Events", {Qt::Key_E},
                      onLane([lanes](const Lane& lane) { lanes->toggleEvents(lane.id); }));
  onAllLanes_ << addAction("Close All Lanes", {Qt::Key_C},
                           [lanes] { lanes->setBuffersOpen(false); });
  onAllLanes_ << addAction("Open All Lanes", {Qt::SHIFT | Qt::Key_C},
                           [lanes] { lanes->setBuffersOpen(true); });

  sortMenu_ = std::make_unique<QMenu>("&Sort Buffers By");
  auto* orders = new QActionGroup(sortMenu_.get());
  for (std::size_t i = 0; i < kLaneOrderNames.size(); ++i) {
    const auto order = static_cast<LaneOrder>(i);
    QStringList words = QString(kLaneOrderNames.at(i)).split(' ');
    for (QString& word : words) word[0] = word[0].toUpper();
    QAction* action = orders->addAction(sortMenu_->addAction(words.join(' ')));
    action->setCheckable(true);
    action->setChecked(order == lanes->order());
    connect(action, &QAction::triggered, this, [this, order] {
      view_.lanes().sortBy(order);
      view_.scrollLanes(-view_.lanes().layout().height());
    });
  }
  actions_ << sortMenu_->menuAction();
  onAllLanes_ << sortMenu_->menuAction();
  addAction("Whole or Brief Le&gend", {Qt::Key_L},
            [this] { view_.showWholeLegend(!view_.showsWholeLegend()); });
}

void TimelineInput::showMenu(QPoint at) {
  auto* menu = new QMenu(&view_);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const auto offer = [menu](QAction* action, const QString& text) {
    QAction* entry =
        menu->addAction(text + '\t' + action->shortcut().toString(QKeySequence::NativeText));
    connect(entry, &QAction::triggered, action, &QAction::trigger);
  };
  const Overview& overview = *view_.lanes().overview();
  if (const Lane* lane = view_.currentLane()) {
    if (lane->opens()) offer(open_, lane->open ? "&Close" : "&Open");
    if (lane->id.kind != LaneKind::NoBuffers)
      offer(pin_, lane->pinned ? "Un&pin" : "&Pin to the Top");
    if (overview.withEvents.contains(ownerOf(overview, lane->id).buffer))
      offer(events_, lane->open && lane->showsEvents ? "Hide Held &Events" : "Show Held &Events");
  }
  if (!view_.document().selection().empty() || view_.measured()) menu->addAction(fit_);
  menu->addSeparator();
  menu->addActions(onAllLanes_);
  menu->popup(view_.mapToGlobal(at));
}

QAction* TimelineInput::addAction(const QString& text, const QList<QKeySequence>& keys,
                                  const std::function<void()>& act) {
  auto* action = new QAction(text, this);
  action->setShortcuts(keys);
  action->setShortcutContext(Qt::WidgetShortcut);
  connect(action, &QAction::triggered, this, act);
  view_.addAction(action);
  actions_ << action;
  return action;
}

void TimelineInput::addSeparator() {
  actions_ << new QAction(this);
  actions_.last()->setSeparator(true);
}

Time TimelineInput::timeInView(double x) const {
  return std::clamp(view_.scale().timeAt(x), view_.range().from, view_.range().to);
}

/// Around the pointer if it is over the lanes, else the selection if it is in view.
void TimelineInput::zoomByKey(double factor) {
  const TimeRange range = view_.range();
  const Selection& selection = view_.document().selection();
  const QPointF pointer = view_.mapFromGlobal(QCursor::pos());
  Time anchor = range.centre();
  if (view_.underMouse() && TimelineAreas::bodyOf(view_.areas().lanes).contains(pointer))
    anchor = timeInView(pointer.x());
  else if ((selection.hasFinding() || selection.span) && range.contains(selection.time))
    anchor = selection.time;
  view_.showRange(range.scaled(factor, anchor), ZoomHistory::Move::Nudge);
}

void TimelineInput::panBy(double pixels) {
  view_.showRange(view_.range().shifted(view_.scale().timeFor(pixels)), ZoomHistory::Move::Nudge);
}

bool TimelineInput::eventFilter(QObject* /*watched*/, QEvent* event) {
  switch (event->type()) {
    case QEvent::MouseButtonPress:
      press(*static_cast<QMouseEvent*>(event));
      return true;
    case QEvent::MouseButtonDblClick:
      doubleClick(*static_cast<QMouseEvent*>(event));
      return true;
    case QEvent::ContextMenu:
      // The right button may begin a pan, so its menu waits for the release.
      if (static_cast<QContextMenuEvent*>(event)->reason() != QContextMenuEvent::Mouse) {
        const QRectF& lanes = view_.areas().lanes;
        showMenu(TimelineAreas::headerOf(lanes).center().toPoint());
      }
      return true;
    case QEvent::MouseMove:
      move(*static_cast<QMouseEvent*>(event));
      return true;
    case QEvent::MouseButtonRelease:
      release(*static_cast<QMouseEvent*>(event));
      return true;
    case QEvent::Wheel:
      turnWheel(*static_cast<QWheelEvent*>(event));
      return true;
    default:
      return false;
  }
}

void TimelineInput::press(const QMouseEvent& event) {
  pressedAt_ = lastAt_ = event.position();
  timeAtPress_ = timeInView(pressedAt_.x());
  view_.beginGesture();
  const bool left = event.button() == Qt::LeftButton;
  if (left && TimelineAreas::bodyOf(view_.areas().minimap).contains(pressedAt_)) {
    drag_ = Drag::MinimapBox;
    const Time time = view_.areas().scale(view_.run()).timeAt(pressedAt_.x());
    view_.showRange(view_.range().contains(time) ? view_.range() : view_.range().centredOn(time),
                    ZoomHistory::Move::Nudge);
  } else if (event.button() == Qt::BackButton || event.button() == Qt::ForwardButton) {
    view_.stepZoomHistory(event.button() == Qt::BackButton ? Direction::Back : Direction::Forward);
  } else if (event.button() == Qt::RightButton) {
    drag_ = Drag::MenuOrPan;
  } else if (left && event.modifiers().testFlag(Qt::ShiftModifier)) {
    drag_ = Drag::Pan;
    view_.setCursor(Qt::ClosedHandCursor);
  } else if (event.button() == Qt::MiddleButton) {
    drag_ = Drag::ZoomToRange;
  } else {
    drag_ = left ? Drag::Click : Drag::None;
  }
  rangeAtPress_ = view_.range();
}

void TimelineInput::move(const QMouseEvent& event) {
  const QPointF at = event.position();
  const double moved = at.x() - pressedAt_.x();
  if (drag_ == Drag::Click && std::abs(moved) >= kDragThreshold &&
      pressedAt_.x() >= view_.scale().left)
    drag_ = Drag::Measure;
  if (drag_ == Drag::MenuOrPan && (at - pressedAt_).manhattanLength() >= kDragThreshold) {
    drag_ = Drag::Pan;
    view_.setCursor(Qt::ClosedHandCursor);
  }
  if (drag_ == Drag::None) {
    const Target* target = targetAt(view_.targets(), at);
    view_.setCursor(target != nullptr && target->control != Control::None ? Qt::PointingHandCursor
                                                                          : Qt::ArrowCursor);
  }

  if (drag_ == Drag::Measure || drag_ == Drag::ZoomToRange) {
    view_.setFollowing(false);
    view_.setMeasured(TimeRange::between(timeAtPress_, timeInView(at.x())));
  } else if (drag_ == Drag::Pan) {
    view_.showRange(rangeAtPress_.shifted(-view_.scale().timeFor(moved)), ZoomHistory::Move::Nudge);
    view_.scrollLanes(static_cast<int>(std::round(lastAt_.y()) - std::round(at.y())));
  } else if (drag_ == Drag::MinimapBox) {
    view_.showRange(rangeAtPress_.shifted(view_.areas().scale(view_.run()).timeFor(moved)),
                    ZoomHistory::Move::Nudge);
  }
  lastAt_ = at;
}

void TimelineInput::click(QPointF at) {
  const Target* hit = targetAt(view_.targets(), at);
  const Target target = hit ? *hit : Target{};
  const Lane* lane = view_.laneAt(at.y());
  if (target.control == Control::Sort)
    return sortMenu_->popup(view_.mapToGlobal(target.area.bottomLeft().toPoint()));
  if (target.control == Control::Legend) return view_.showWholeLegend(!view_.showsWholeLegend());
  if (lane && target.control == Control::Open) return view_.lanes().setOpen(lane->id, !lane->open);
  if (lane && target.control == Control::Pin) return view_.lanes().togglePinned(lane->id);
  if (lane && target.control == Control::Events) return view_.lanes().toggleEvents(lane->id);
  view_.setMeasured({});
  view_.select(target);
}

/// Fits a span to the view, and opens or closes a lane.
void TimelineInput::doubleClick(const QMouseEvent& event) {
  const Target* target = targetAt(view_.targets(), event.position());
  const Lane* lane = view_.laneAt(event.position().y());
  if (event.button() != Qt::LeftButton || !target || (!lane && !target->span) ||
      target->control != Control::None)
    return press(event);
  if (target->span && target->span->end > target->span->start)
    view_.showRange(
        TimeRange{target->span->start, std::min(target->span->end, view_.run().to)}.padded(0.1));
  else if (!target->span && lane->opens())
    view_.lanes().setOpen(lane->id, !lane->open);
}

void TimelineInput::release(const QMouseEvent& event) {
  if (drag_ == Drag::Click) {
    click(pressedAt_);
  } else if (drag_ == Drag::MenuOrPan) {
    const Lane* lane = view_.laneAt(pressedAt_.y());
    if (const Target* target = targetAt(view_.targets(), pressedAt_);
        target != nullptr && target->span)
      view_.select(Target(*target));
    else if (lane != nullptr && lane != view_.currentLane())
      view_.selectLane(lane->id);
    showMenu(pressedAt_.toPoint());
  } else if (drag_ == Drag::ZoomToRange) {
    if (view_.measured() && std::abs(event.position().x() - pressedAt_.x()) >= kDragThreshold)
      view_.showRange(*view_.measured());
    view_.setMeasured({});
  }
  drag_ = Drag::None;
  view_.beginGesture();
  view_.unsetCursor();
}

void TimelineInput::turnWheel(const QWheelEvent& event) {
  const QPointF notches = QPointF(event.angleDelta()) / kWheelNotch;
  if (event.modifiers().testFlag(Qt::ControlModifier)) {
    view_.showRange(
        view_.range().scaled(std::pow(kZoomStep, -notches.y()), timeInView(event.position().x())),
        ZoomHistory::Move::Nudge);
    return;
  }
  const QPointF pixels = notches * kScrollStep;
  if (event.modifiers().testFlag(Qt::ShiftModifier))
    panBy(-pixels.x() - pixels.y());
  else if (std::abs(pixels.x()) > std::abs(pixels.y()))
    panBy(-pixels.x());
  else
    view_.scrollLanes(-static_cast<int>(std::round(pixels.y())));
}

}  // namespace bufscope
