#include "views/timeline/timeline_input.h"

#include <QAction>
#include <QMouseEvent>
#include <cmath>

#include "views/timeline/targets.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

constexpr double kZoomStep = 1.4;
constexpr double kPanShare = 0.12;
constexpr double kDragThreshold = 4;
constexpr double kWheelNotch = 120;
constexpr int kScrollStep = 60;

}  // namespace

TimelineInput::TimelineInput(TimelineView& view) : QObject(&view), view_(view) {
  view.installEventFilter(this);
  addActions();
}

void TimelineInput::addActions() {
  const auto pan = [this](double share) { panBy(share * view_.scale().width); };
  addAction("Zoom &In", {Qt::Key_W}, [this] { zoomByKey(1 / kZoomStep); });
  addAction("Zoom &Out", {Qt::Key_S}, [this] { zoomByKey(kZoomStep); });
  addAction("Pan &Left", {Qt::Key_A, Qt::Key_Left}, [pan] { pan(-kPanShare); });
  addAction("Pan &Right", {Qt::Key_D, Qt::Key_Right}, [pan] { pan(kPanShare); });
  addAction("Scroll &Up", {Qt::Key_Up}, [this] { view_.scrollLanes(-kScrollStep); });
  addAction("Scroll &Down", {Qt::Key_Down}, [this] { view_.scrollLanes(kScrollStep); });
  addSeparator();
  addAction("&Whole Run", {Qt::Key_Home}, [this] { view_.showRange(view_.run()); });
  follow_ = addAction("Follow Li&ve", {Qt::Key_End},
                      [this] { view_.setFollowing(follow_->isChecked()); });
  addSeparator();
  addAction("Centre, Then &Fit Selection", {Qt::Key_F}, [this] { view_.focusSelection(); });
  addAction("&Clear Selection", {Qt::Key_Escape}, [this] {
    drag_ = Drag::None;
    view_.setMeasured({});
    view_.document().select({});
  });

  follow_->setCheckable(true);
  follow_->setChecked(view_.following());
  follow_->setIconText("Follow live");
  connect(&view_, &TimelineView::followingChanged, follow_, &QAction::setChecked);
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
  view_.showRange(range.scaled(factor, anchor));
}

void TimelineInput::panBy(double pixels) {
  view_.showRange(view_.range().shifted(view_.scale().timeFor(pixels)));
}

bool TimelineInput::eventFilter(QObject* /*watched*/, QEvent* event) {
  switch (event->type()) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
      press(*static_cast<QMouseEvent*>(event));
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
  const bool left = event.button() == Qt::LeftButton;
  if (left && TimelineAreas::bodyOf(view_.areas().minimap).contains(pressedAt_)) {
    drag_ = Drag::MinimapBox;
    const Time time = view_.areas().scale(view_.run()).timeAt(pressedAt_.x());
    view_.showRange(view_.range().contains(time) ? view_.range() : view_.range().centredOn(time));
  } else if (event.button() == Qt::RightButton ||
             (left && event.modifiers().testFlag(Qt::ShiftModifier))) {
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

  if (drag_ == Drag::Measure || drag_ == Drag::ZoomToRange) {
    view_.setFollowing(false);
    view_.setMeasured(TimeRange::between(timeAtPress_, timeInView(at.x())));
  } else if (drag_ == Drag::Pan) {
    view_.showRange(rangeAtPress_.shifted(-view_.scale().timeFor(moved)));
    view_.scrollLanes(static_cast<int>(std::round(lastAt_.y()) - std::round(at.y())));
  } else if (drag_ == Drag::MinimapBox) {
    view_.showRange(rangeAtPress_.shifted(view_.areas().scale(view_.run()).timeFor(moved)));
  }
  lastAt_ = at;
}

void TimelineInput::release(const QMouseEvent& event) {
  if (drag_ == Drag::Click) {
    const Target* target = targetAt(view_.targets(), pressedAt_);
    view_.setMeasured({});
    view_.document().select(target ? selectionOf(*target) : Selection{});
  } else if (drag_ == Drag::ZoomToRange) {
    if (view_.measured() && std::abs(event.position().x() - pressedAt_.x()) >= kDragThreshold)
      view_.showRange(*view_.measured());
    view_.setMeasured({});
  }
  drag_ = Drag::None;
  view_.unsetCursor();
}

void TimelineInput::turnWheel(const QWheelEvent& event) {
  const QPointF notches = QPointF(event.angleDelta()) / kWheelNotch;
  if (event.modifiers().testFlag(Qt::ControlModifier)) {
    view_.showRange(
        view_.range().scaled(std::pow(kZoomStep, -notches.y()), timeInView(event.position().x())));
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
