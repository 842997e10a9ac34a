#include "views/timeline/timeline_data.h"

#include <algorithm>
#include <cmath>

#include "model/data/error.h"
#include "views/shared/text.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/mark_data.h"
#include "views/timeline/traffic.h"

namespace bufscope {
namespace {

bool isTraffic(TrackKind kind) {
  return kind == TrackKind::HostAccesses || kind == TrackKind::ShadowCopies ||
         kind == TrackKind::CacheMaintenance;
}

bool holdsMarks(TrackKind kind) {
  return kind == TrackKind::BufferMarks || kind == TrackKind::ThreadMarks;
}

/// Spans narrower than this many pixels are folded.
double foldWidth(TrackKind kind) {
  if (isTraffic(kind)) return kTrafficSymbolSize;
  return holdsMarks(kind) ? 6 : 3;
}

bool isDrawnAsBars(TrackKind kind) {
  return kind == TrackKind::ThreadCalls || kind == TrackKind::QueueCommands ||
         kind == TrackKind::BufferUses || kind == TrackKind::BufferMaps ||
         kind == TrackKind::CameraHolds || kind == TrackKind::BufferEvents || isTraffic(kind);
}

/// The session folds cell by cell, and a cell has no room for a count. Failures stay apart, or one
/// would colour a whole block.
bool areThinNeighbours(const Span& first, const Span& second, Time resolution) {
  const auto thin = [resolution](const Span& span) {
    return span.end != kOpenEnd && span.kind != SpanKind::FailedCall &&
           (span.count > 1 || span.end - span.start < resolution);
  };
  return thin(first) && thin(second) && second.start - first.end < resolution;
}

/// Above all, estimates do this: commands enqueued together are known complete together.
bool wouldHide(const Span& first, const Span& second, Time resolution) {
  return first.kind >= SpanKind::OtherCommand && second.start - first.start < 4 * resolution &&
         second.start < first.end - resolution && second.end >= first.end - resolution;
}

/// Folds what cannot be told apart on screen into blocks, which keep the count.
std::vector<Span> joinBars(const std::vector<Span>& spans, Time resolution) {
  std::vector<Span> joined;
  for (const Span& span : spans) {
    if (joined.empty() || !(areThinNeighbours(joined.back(), span, resolution) ||
                            wouldHide(joined.back(), span, resolution))) {
      joined.push_back(span);
      continue;
    }
    const Span block = joined.back();
    if (span.kind > block.kind) joined.back() = span;
    joined.back().start = block.start;
    joined.back().end = std::max(block.end, span.end);
    joined.back().count = block.count + span.count;
  }
  return joined;
}

void addActivity(MinimapData& minimap, const std::vector<Span>& spans) {
  const auto slices = static_cast<double>(minimap.activity.size());
  const TimeScale scale{minimap.run, 0, slices};
  const auto sliceAt = [&](Time time) {
    return static_cast<std::size_t>(std::clamp(scale.x(time), 0.0, slices - 1));
  };
  for (const Span& span : spans) {
    const std::size_t first = sliceAt(span.start);
    // One long call is a wait, not activity.
    const std::size_t last = span.count > 1 ? std::max(first, sliceAt(span.end)) : first;
    const double share = static_cast<double>(span.count) / static_cast<double>(last - first + 1);
    for (std::size_t i = first; i <= last; ++i) minimap.activity[i] += share;
  }
}

}  // namespace

const std::vector<Span>& LaneData::spans(TrackId track) const {
  static const std::vector<Span> kNone;
  const auto found = tracks.find(track);
  return found == tracks.end() ? kNone : found->second;
}

const FoldData& LaneData::fold(LaneId id) const {
  static const FoldData kNone;
  const auto found = folds.find(id);
  return found == folds.end() ? kNone : found->second;
}

QString LaneData::label(LabelId id) const {
  const auto found = labels.find(id);
  return found == labels.end() ? QString() : found->second;
}

LaneData loadLanes(Session& session, const Overview& overview, const std::vector<Lane>& lanes,
                   const TimeScale& scale, const std::stop_token& stop) {
  std::vector<TrackId> tracks{{TrackKind::Gaps}};
  for (const Lane& lane : lanes) {
    const std::vector<TrackId> own = painterFor(lane.id.kind).tracks(overview, lane);
    tracks.insert(tracks.end(), own.begin(), own.end());
  }

  LaneData data{.covered = scale.range.padded(0.25)};
  data.covered.from = std::max<Time>(data.covered.from, 0);
  data.tracks[{TrackKind::Frames}] =
      session.times().frameSpans(data.covered.from, data.covered.to, scale.timeFor(8));
  for (const Lane& lane : lanes) {
    if (lane.id.isFold())
      data.folds[lane.id] = loadFold(session, overview, lane, data.covered, scale.timeFor(3), stop);
  }
  for (const TrackId track : tracks) {
    if (stop.stop_requested()) throw Cancelled();
    const Time resolution = scale.timeFor(foldWidth(track.kind));
    std::vector<Span>& spans = data.tracks[track];
    spans = holdsMarks(track.kind)
                ? loadMarks(session, overview, track, data.covered, resolution)
                : session.spans(track, data.covered.from, data.covered.to, resolution);
    if (isDrawnAsBars(track.kind)) spans = joinBars(spans, resolution);
    for (const Span& span : spans) {
      if (!data.labels.contains(span.label))
        data.labels[span.label] = toQt(session.label(span.label));
      data.places.add(session, span.stack);
    }
  }
  return data;
}

MinimapData loadMinimap(Session& session, const Overview& overview, const std::stop_token& stop) {
  constexpr std::size_t kSlices = 256;
  MinimapData minimap{.run = TimeRange::ofRun(overview.summary.duration),
                      .activity = std::vector<double>(kSlices)};
  const Time slice = std::max<Time>(minimap.run.length() / static_cast<Time>(kSlices), 1);
  const auto whole = [&](TrackId track) {
    if (stop.stop_requested()) throw Cancelled();
    return session.spans(track, minimap.run.from, minimap.run.to, slice);
  };

  for (const ThreadInfo& thread : overview.threads)
    addActivity(minimap, whole({TrackKind::ThreadCalls, number(thread.id)}));
  // The root keeps quiet stretches visible beside a burst.
  const double busiest = *std::max_element(minimap.activity.begin(), minimap.activity.end());
  for (double& calls : minimap.activity) calls = busiest > 0 ? std::sqrt(calls / busiest) : 0;

  minimap.marks = loadMarks(session, overview, {TrackKind::AllMarks}, minimap.run, slice);
  minimap.gaps = whole({TrackKind::Gaps});
  return minimap;
}

}  // namespace bufscope
