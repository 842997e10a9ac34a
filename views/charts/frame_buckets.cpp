#include "views/charts/frame_buckets.h"

#include <algorithm>
#include <bit>

#include "model/data/error.h"

namespace bufscope {

std::vector<FrameBucket> readFrameBuckets(Session& session, const FrameSummary& frames,
                                          std::size_t most, const std::stop_token& stop) {
  constexpr Time kSlices = 64;
  // A power of two, so that the bars of a live run stay as they are for long.
  const std::uint64_t each =
      std::bit_ceil(std::max<std::uint64_t>((frames.count - 1) / most + 1, 1));
  const Time slice = TimeRange::ofRun(session.summary().duration).length() / kSlices + 1;
  std::vector<FrameBucket> buckets;
  std::uint64_t seen = 0;
  for (Time i = 0; i < kSlices; ++i) {
    if (stop.stop_requested()) throw Cancelled();
    for (const FrameTimes& frame : session.times().frames(i * slice, (i + 1) * slice - 1)) {
      if (seen++ % each == 0) buckets.push_back({.first = seen, .covers = {frame.start}});
      FrameBucket& bucket = buckets.back();
      bucket.covers.to = frame.start + frame.duration;
      if (bucket.count++ > 0 && frame.duration <= bucket.worst.duration) continue;
      bucket.worst = frame;
      bucket.worstNumber = seen;
    }
  }
  return buckets;
}

}  // namespace bufscope
