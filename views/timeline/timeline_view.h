#pragma once

#include <QWidget>
#include <optional>

#include "views/shared/document.h"
#include "views/timeline/scene.h"

class QScrollBar;

namespace bufscope {

/// Shows a document's lanes, and keeps what is in view. TimelineInput drives it.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  explicit TimelineView(Document& document);

  Document& document() { return document_; }
  const TimelineAreas& areas() const { return areas_; }
  TimeRange run() const { return TimeRange::ofRun(document_.overview()->summary.duration); }
  TimeRange range() const { return range_; }
  TimeScale scale() const { return areas_.scale(range_); }
  /// What was last drawn.
  const std::vector<Target>& targets() const { return targets_; }

  /// Stops following a live run.
  void showRange(TimeRange range);
  /// Centres the measured range or else the selection. If it is centred, fits it to the view.
  void focusSelection();
  void scrollLanes(int pixels);

  bool following() const { return following_; }
  void setFollowing(bool following);

  const std::optional<TimeRange>& measured() const { return measured_; }
  void setMeasured(std::optional<TimeRange> range);

  QSize minimumSizeHint() const override { return {520, 220}; }

 signals:
  void followingChanged(bool following);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void forgetSession();
  void takeOverview();
  void arrange();
  void moveTo(TimeRange range);
  void followLatest();
  void frameSelectedFinding();
  void scrollToSelection();
  void showStep(const Step& step);
  void requestLanes();

  Document& document_;
  QScrollBar* scrollBar_;
  QueryChannel laneQuery_;
  QueryChannel minimapQuery_;
  QueryChannel framingQuery_;

  TimelineAreas areas_;
  LaneLayout layout_;
  LaneData data_;
  MinimapData minimap_;
  std::vector<Target> targets_;

  TimeRange range_ = TimeRange::ofRun(0);
  bool following_ = true;
  Time followedLength_;
  std::optional<TimeRange> measured_;
  std::optional<Step> step_;
};

}  // namespace bufscope
