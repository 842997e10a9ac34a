#pragma once

#include <stop_token>
#include <vector>

#include "model/data/time_range.h"
#include "model/query/session.h"

namespace bufscope {

/// Frames that follow one another, shown by the longest of them.
struct FrameBucket {
  std::uint64_t first = 0;  ///< Frames count from 1.
  std::uint64_t count = 0;
  TimeRange covers;
  std::uint64_t worstNumber = 0;
  FrameTimes worst;
};

/// All frames, in about `most` buckets or fewer. `frames` is what the session says of them.
std::vector<FrameBucket> readFrameBuckets(Session& session, const FrameSummary& frames,
                                          std::size_t most, const std::stop_token& stop);

}  // namespace bufscope
