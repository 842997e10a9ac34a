#pragma once

#include <QImage>
#include <optional>

#include "model/query/time_scale.h"
#include "views/shared/theme.h"
#include "views/timeline/lane_layout.h"

namespace bufscope {

inline constexpr std::size_t kMostLanesInImage = 32;

struct ImageOptions {
  std::optional<BufferId> buffer;  ///< Leaves out the other buffers.
  std::optional<Time> from;
  std::optional<Time> to;
};

/// What a picture of a session shows.
struct ImagePlan {
  TimeRange range;
  std::vector<LaneId> lanes;
  std::size_t lanesLeftOut = 0;
  Selection selection;
};

/// Throws Error if the options name a buffer or a time that the session does not have.
ImagePlan planImage(Session& session, const Overview& overview, const ImageOptions& options);

/// The timeline as the window draws it, under a title. It queries on the calling thread.
QImage renderImage(Session& session, const Overview& overview, const ImagePlan& plan,
                   const Theme& theme);

}  // namespace bufscope
