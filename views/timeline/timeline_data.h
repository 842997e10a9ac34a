#pragma once

#include <QString>
#include <map>
#include <stop_token>
#include <unordered_map>
#include <vector>

#include "model/query/time_scale.h"
#include "views/shared/overview.h"
#include "views/timeline/folds.h"
#include "views/timeline/lane_layout.h"

namespace bufscope {

/// The spans of some lanes in some range. They keep their times, so they can be drawn at any scale.
struct LaneData {
  std::map<TrackId, std::vector<Span>> tracks;
  std::unordered_map<LabelId, QString> labels;
  std::map<LaneId, FoldData> folds;
  Places places;
  TimeRange covered;

  /// Empty for what was not asked for.
  const std::vector<Span>& spans(TrackId track) const;
  const FoldData& fold(LaneId id) const;
  QString label(LabelId id) const;
};

/// Reads a little to either side of the scale's range, so that a pan uncovers no blank.
LaneData loadLanes(Session& session, const Overview& overview, const std::vector<Lane>& lanes,
                   const TimeScale& scale, const std::stop_token& stop = {});

struct MinimapData {
  TimeRange run;
  std::vector<double> activity;  ///< From 0 to 1, for equal slices of `run`.
  std::vector<Span> marks;
  std::vector<Span> gaps;
};

MinimapData loadMinimap(Session& session, const Overview& overview,
                        const std::stop_token& stop = {});

}  // namespace bufscope
