#include "views/timeline/folds.h"

#include <algorithm>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "views/shared/text.h"
#include "views/timeline/mark_data.h"

namespace bufscope {
namespace {

/// Up to this many buffers are asked for their own marks.
constexpr std::size_t kMostAskedMembers = 64;

std::vector<Stretch> joinStretches(std::vector<Stretch> stretches, Time resolution) {
  const auto earlier = [](const Stretch& a, const Stretch& b) { return a.start < b.start; };
  if (!std::is_sorted(stretches.begin(), stretches.end(), earlier))
    std::sort(stretches.begin(), stretches.end(), earlier);
  std::vector<Stretch> joined;
  for (const Stretch& next : stretches) {
    const auto wide = [resolution](const Stretch& each) {
      return each.count == 1 && each.end - each.start >= 2 * resolution;
    };
    if (joined.empty() ||
        next.start - joined.back().end >= (wide(joined.back()) && wide(next) ? 0 : resolution)) {
      joined.push_back(next);
      continue;
    }
    Stretch& last = joined.back();
    last.end = std::max(last.end, next.end);
    last.count += next.count;
    last.estimated |= next.estimated;
  }
  return joined;
}

void addMarks(FoldData& data, const std::vector<Span>& marks) {
  data.marks.insert(data.marks.end(), marks.begin(), marks.end());
}

QString sizesText(const Overview& overview, const std::vector<std::size_t>& members) {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  for (const std::size_t i : members) {
    if (overview.buffers[i].adopted) return {};
    least = std::min(least, overview.buffers[i].bytes);
    most = std::max(most, overview.buffers[i].bytes);
  }
  return least == most ? toQt(bytesText(most)) + " each" : "up to " + toQt(bytesText(most));
}

void loadBuffers(FoldData& data, Session& session, const Overview& overview,
                 const std::vector<std::size_t>& members, TimeRange range, Time resolution) {
  data.traits = dotted({sizesText(overview, members),
                        overview.places.at(overview.buffers[members.front()].createdAt)});
  std::vector<bool> isMember(overview.buffers.size());
  for (const std::size_t i : members) {
    isMember[i] = true;
    const BufferInfo& buffer = overview.buffers[i];
    if (buffer.released < range.from || buffer.created > range.to) continue;
    data.stretches.push_back(
        {.start = buffer.created, .end = buffer.released, .buffer = buffer.id});
    if (buffer.created >= range.from) data.creations.push_back(buffer.created);
  }
  std::sort(data.creations.begin(), data.creations.end());
  const Time cell = std::max<Time>(resolution, 1);
  data.creations.erase(std::unique(data.creations.begin(), data.creations.end(),
                                   [cell](Time a, Time b) { return a / cell == b / cell; }),
                       data.creations.end());

  const auto marks = [&](TrackId track) {
    addMarks(data, loadMarks(session, overview, track, range, 2 * resolution));
  };
  for (const Finding& finding : overview.findings) {
    if (std::none_of(finding.buffers.begin(), finding.buffers.end(), [&](BufferId id) {
          const BufferInfo* buffer = overview.buffer(id);
          return buffer != nullptr && isMember[buffer - overview.buffers.data()];
        }))
      continue;
    data.worst = std::max(data.worst.value_or(finding.severity), finding.severity);
    if (members.size() > kMostAskedMembers) marks({TrackKind::FindingMarks, number(finding.id)});
  }
  if (members.size() > kMostAskedMembers) return;
  for (const std::size_t i : members)
    marks({TrackKind::BufferMarks, number(overview.buffers[i].id)});
}

}  // namespace

QString foldName(const Overview& overview, const Lane& fold) {
  if (fold.id.kind == LaneKind::ThreadFold) return "Other threads";
  if (fold.id.kind == LaneKind::QueueFold) return "Other queues";
  const BufferInfo& first = overview.buffers[fold.members->front()];
  if (std::all_of(fold.members->begin(), fold.members->end(),
                  [&](std::size_t i) { return overview.buffers[i].name == first.name; }))
    return toQt(first.name);
  if (first.kind == BufferKind::SubBuffer) return "Sub-buffers";
  return first.kind == BufferKind::Image ? "Images" : "Buffers";
}

FoldData loadFold(Session& session, const Overview& overview, const Lane& fold, TimeRange range,
                  Time resolution, const std::stop_token& stop) {
  FoldData data{foldName(overview, fold)};
  if (fold.id.kind == LaneKind::BufferFold) {
    loadBuffers(data, session, overview, *fold.members, range, resolution);
  } else {
    for (const std::size_t i : *fold.members) {
      if (stop.stop_requested()) throw Cancelled();
      const bool isThread = fold.id.kind == LaneKind::ThreadFold;
      const TrackId track = isThread
                                ? TrackId{TrackKind::ThreadCalls, number(overview.threads[i].id)}
                                : TrackId{TrackKind::QueueCommands, number(overview.queues[i].id)};
      for (const Span& span : session.spans(track, range.from, range.to, resolution))
        data.stretches.push_back({span.start, span.end, span.count, span.estimated});
      const auto worst = overview.worstOfThread.find(ThreadId{track.owner});
      if (!isThread || worst == overview.worstOfThread.end()) continue;
      data.worst = std::max(data.worst.value_or(worst->second), worst->second);
      addMarks(data, loadMarks(session, overview, {TrackKind::ThreadMarks, track.owner}, range,
                               2 * resolution));
    }
  }
  data.stretches = joinStretches(std::move(data.stretches), resolution);
  sortMarks(data.marks);
  return data;
}

}  // namespace bufscope
