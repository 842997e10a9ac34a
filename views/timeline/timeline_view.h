#pragma once

#include <QWidget>
#include <optional>

#include "views/shared/document.h"
#include "views/timeline/lane_list.h"
#include "views/timeline/scene.h"
#include "views/timeline/seeking.h"
#include "views/timeline/zoom_history.h"

class QHelpEvent;
class QScrollBar;

namespace bufscope {

/// Shows a document's lanes, and keeps what is in view. TimelineInput drives it.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  using Move = ZoomHistory::Move;

  explicit TimelineView(Document& document);

  Document& document() { return document_; }
  LaneList& lanes() { return lanes_; }
  const TimelineAreas& areas() const { return areas_; }
  TimeRange run() const { return TimeRange::ofRun(document_.overview()->summary.duration); }
  TimeRange range() const { return range_; }
  TimeScale scale() const { return areas_.scale(range_); }
  /// What was last drawn.
  const std::vector<Target>& targets() const { return targets_; }
  const SelectionLinks& links() const { return links_; }

  /// Stops following a live run.
  void showRange(TimeRange range, Move move = Move::Jump);
  void beginGesture() { history_.endNudges(); }
  /// Shows the range before this one, or after it.
  void stepZoomHistory(Direction direction);
  /// Centres the measured range or else the selection. If it is centred, fits it to the view.
  void focusSelection();
  void scrollLanes(int pixels);

  /// The lane that keys act on: the selection's, or the closed one that hides it. May be null, as
  /// may the next. Both last until the lanes change.
  const Lane* currentLane() const;
  const Lane* laneAt(double y) const;
  /// Selects the lane's owner, or nothing.
  void selectLane(std::optional<LaneId> lane);
  /// Selects what was clicked.
  void select(const Target& target);
  void scrollToCurrentLane();
  /// Selects the lane above or below.
  void stepLane(Direction direction);
  /// Selects the previous or the next thing in the current lane, and keeps the zoom.
  void stepInLane(Direction direction);
  /// Reveals the previous or the next thing that holds the document's filter.
  void stepToHit(Direction direction);

  bool following() const { return following_; }
  void setFollowing(bool following);

  const std::optional<TimeRange>& measured() const { return measured_; }
  void setMeasured(std::optional<TimeRange> range);

  bool showsWholeLegend() const { return wholeLegend_; }
  void showWholeLegend(bool whole);

  QSize minimumSizeHint() const override { return {520, 220}; }

 signals:
  void followingChanged(bool following);
  void searchRequested();
  void searched(bool found);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void forgetSession();
  void takeOverview();
  void takeLayout(const LaneLayout& before, bool hasNewOverview);
  void takeSelection();
  void arrange();
  void moveTo(TimeRange range);
  void followLatest();
  void revealSelection();
  void showStep(const Step& step);
  void showTooltip(const QHelpEvent& help);
  void describe();
  void requestLinks();
  void requestLanes();
  std::vector<Lane> lanesInView(int margin) const;
  SeekStart seekStart(Direction direction) const;

  Document& document_;
  LaneList lanes_;
  QScrollBar* scrollBar_;
  QueryChannel laneQuery_;
  QueryChannel minimapQuery_;
  QueryChannel framingQuery_;
  QueryChannel linkQuery_;
  QueryChannel seekQuery_;
  QueryChannel tooltipQuery_;

  TimelineAreas areas_;
  int pinnedHeight_ = 0;
  bool wholeLegend_ = false;
  LaneData data_;
  MinimapData minimap_;
  SelectionLinks links_;
  std::vector<Target> targets_;

  TimeRange range_ = TimeRange::ofRun(0);
  ZoomHistory history_;
  bool following_ = true;
  bool scrollsToCurrentLane_ = false;  ///< Once the lanes are arranged.
  Time followedLength_;
  std::optional<LaneId> currentLane_;
  std::optional<TimeRange> measured_;
  std::optional<Step> step_;
};

}  // namespace bufscope
