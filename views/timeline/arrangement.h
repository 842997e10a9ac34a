#pragma once

#include <QString>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "views/timeline/lane_layout.h"
#include "views/timeline/lane_order.h"

namespace bufscope {

/// What the user has chosen about the lanes.
struct LaneChoices {
  /// Buffer indices as they were last sorted. Later buffers follow in order of creation, so that
  /// lanes stay put while a run goes on.
  std::shared_ptr<const std::vector<std::size_t>> order =
      std::make_shared<const std::vector<std::size_t>>();
  /// Folds and their members start closed, and other buffers as `buffersOpen` says.
  std::map<LaneId, bool> open;
  bool buffersOpen = true;
  std::vector<LaneId> pinned;
  std::set<LaneId> showingEvents;
  QString filter;
  std::optional<LaneId> revealed;  ///< Shown in spite of the filter.
  // Wishes that the next arrangement turns into the choices above.
  std::optional<LaneOrder> toSortBy;
  std::optional<LaneId> toReveal;
};

struct Arrangement {
  LaneLayout layout;
  std::size_t pinnedLanes = 0;  ///< The first so many: the pinned, and what nests under them.
  std::size_t matchingBuffers = 0;
};

/// Nests, folds, sorts, filters and pins.
Arrangement arrangeLanes(const Overview& overview, LaneChoices& choices);

}  // namespace bufscope
