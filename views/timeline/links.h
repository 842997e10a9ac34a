#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "model/data/time_range.h"
#include "views/timeline/lane_layout.h"

namespace bufscope {

/// One end of an arrow.
struct Anchor {
  LaneId lane;
  Time time = 0;
  CallId call{};  ///< If set, the arrow ends on this call's bar in the lane, where there is one.
};

struct Link {
  Anchor from;
  Anchor to;
  bool estimated = false;  ///< One end lies at a time that the driver did not give.
};

/// Where the selection lies, and what it hangs together with.
struct SelectionLinks {
  std::optional<LaneId> lane;
  std::optional<TimeRange> extent;
  /// A call to its command, what either waited for and who awaited its event, or a finding's story.
  std::vector<Link> links;
  std::vector<CallId> story;
  QString description;  ///< For a screen reader.
};

/// Gives an occurrence of a finding the buffer or the thread that it lies on, if it has neither.
Selection withLane(Session& session, const Overview& overview, Selection selection);

SelectionLinks loadLinks(Session& session, const Overview& overview, const Selection& selection);

}  // namespace bufscope
