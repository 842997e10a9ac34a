#pragma once

#include <QObject>

#include "views/shared/document.h"
#include "views/timeline/arrangement.h"
#include "views/timeline/lane_order.h"

namespace bufscope {

/// A document's lanes as the user has arranged them. The worker arranges, so each change shows
/// only with the next changed().
class LaneList : public QObject {
  Q_OBJECT

 public:
  explicit LaneList(Document& document) : document_(document), query_(document.runner()) {}

  /// What the lanes' indices refer to. The document may have a newer one.
  const std::shared_ptr<const Overview>& overview() const { return overview_; }
  bool isArranging() const { return isArranging_; }
  const LaneLayout& layout() const { return arrangement_.layout; }
  /// The height of the pinned lanes, as far as whole ones fit in `room`.
  int pinnedHeight(int room) const;
  LaneOrder order() const { return order_; }
  /// "By size · 3 of 129". Empty if there is nothing to sort.
  QString orderText() const;

  void forgetSession();
  void takeOverview();
  void takeFilter();

  void sortBy(LaneOrder order);
  void setOpen(LaneId id, bool open);
  /// Also closes every fold.
  void setBuffersOpen(bool open);
  void togglePinned(LaneId id);
  void toggleEvents(LaneId id);
  /// Opens the lane and whatever hides it, and exempts it from the filter.
  void revealLane(LaneId id);

 signals:
  /// `before` is the layout that has just been replaced.
  void changed(const bufscope::LaneLayout& before, bool hasNewOverview);

 private:
  void rearrange();

  Document& document_;
  QueryChannel query_;
  bool isArranging_ = false;
  std::shared_ptr<const Overview> overview_ = std::make_shared<const Overview>();
  LaneChoices choices_;
  LaneOrder order_ = LaneOrder::Creation;
  Arrangement arrangement_;
};

}  // namespace bufscope
