#pragma once

#include <QObject>

#include "views/shared/document.h"
#include "views/timeline/arrangement.h"
#include "views/timeline/lane_order.h"

namespace bufscope {

/// A document's lanes as the user has arranged them.
class LaneList : public QObject {
  Q_OBJECT

 public:
  explicit LaneList(Document& document) : document_(document) {}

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
  void changed(const bufscope::LaneLayout& before);

 private:
  void rearrange();

  Document& document_;
  LaneChoices choices_;
  LaneOrder order_ = LaneOrder::Creation;
  Arrangement arrangement_;
};

}  // namespace bufscope
