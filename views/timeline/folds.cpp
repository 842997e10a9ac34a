#include "views/timeline/folds.h"

#include <algorithm>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "views/shared/text.h"
#include "views/timeline/mark_data.h"
#include "views/timeline/peers.h"

namespace bufscope {
namespace {

/// Up to this many buffers are asked for their own marks.
constexpr std::size_t kMostAskedMembers = 64;

void sortStretches(std::vector<Stretch>& stretches) {
  if (!std::ranges::is_sorted(stretches, {}, &Stretch::start))
    std::ranges::stable_sort(stretches, {}, &Stretch::start);
}

/// They must come in the order of their starts.
void joinStretch(std::vector<Stretch>& joined, const Stretch& next, Time resolution) {
  const auto wide = [resolution](const Stretch& each) {
    return each.count == 1 && each.end - each.start >= 2 * resolution;
  };
  if (joined.empty() ||
      next.start - joined.back().end >= (wide(joined.back()) && wide(next) ? 0 : resolution))
    return joined.push_back(next);
  Stretch& last = joined.back();
  last.end = std::max(last.end, next.end);
  last.count += next.count;
  last.estimated |= next.estimated;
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

FoldIndex indexOf(const Overview& overview, const Lane& fold) {
  const std::vector<std::size_t>& members = *fold.members;
  FoldIndex index{foldName(overview, fold),
                  dotted({sizesText(overview, members),
                          overview.places.at(overview.buffers[members.front()].createdAt)})};
  std::vector<bool> isMember(overview.buffers.size());
  for (const std::size_t i : members) {
    isMember[i] = true;
    const BufferInfo& buffer = overview.buffers[i];
    index.lifetimes.push_back(
        {.start = buffer.created, .end = buffer.released, .buffer = buffer.id});
  }
  sortStretches(index.lifetimes);
  Time latest = 0;
  for (const Stretch& lifetime : index.lifetimes)
    index.latestEnds.push_back(latest = std::max(latest, lifetime.end));

  for (const Finding& finding : overview.findings) {
    if (std::none_of(finding.buffers.begin(), finding.buffers.end(), [&](BufferId id) {
          const BufferInfo* buffer = overview.buffer(id);
          return buffer != nullptr && isMember[buffer - overview.buffers.data()];
        }))
      continue;
    index.worst = std::max(index.worst.value_or(finding.severity), finding.severity);
    index.findings.push_back(finding.id);
  }
  return index;
}

FoldData loadBuffers(Session& session, const Overview& overview, const Lane& fold, TimeRange range,
                     Time resolution) {
  FoldIndex& index = *fold.index;
  if (index.lifetimes.empty()) index = indexOf(overview, fold);
  FoldData data{index.name, index.traits, index.worst};
  const auto ended =
      std::ranges::lower_bound(index.latestEnds, range.from) - index.latestEnds.begin();
  for (auto each = index.lifetimes.begin() + ended;
       each != index.lifetimes.end() && each->start <= range.to; ++each) {
    if (each->end < range.from) continue;
    joinStretch(data.stretches, *each, resolution);
    if (each->start >= range.from &&
        (data.creations.empty() || each->start - data.creations.back() >= resolution))
      data.creations.push_back(each->start);
  }

  const auto marks = [&](TrackId track) {
    addMarks(data, loadMarks(session, overview, track, range, 2 * resolution));
  };
  if (index.lifetimes.size() > kMostAskedMembers) {
    for (const FindingId id : index.findings) marks({TrackKind::FindingMarks, number(id)});
  } else if (!index.findings.empty()) {
    for (const Stretch& member : index.lifetimes)
      marks({TrackKind::BufferMarks, number(member.buffer)});
  }
  sortMarks(data.marks);
  return data;
}

}  // namespace

QString foldName(const Overview& overview, const Lane& fold) {
  if (fold.id.kind != LaneKind::BufferFold) {
    const LaneKind kind = fold.id.kind == LaneKind::ThreadFold ? LaneKind::Thread : LaneKind::Queue;
    const std::string family = familyOf(overview, kind, fold.members->front());
    const bool isShared = !family.empty() && std::ranges::all_of(*fold.members, [&](std::size_t i) {
      return familyOf(overview, kind, i) == family;
    });
    if (kind == LaneKind::Thread) return isShared ? toQt(family) : "Other threads";
    return isShared ? "Queues " + toQt(family) : "Other queues";
  }
  const BufferInfo& first = overview.buffers[fold.members->front()];
  if (std::all_of(fold.members->begin(), fold.members->end(),
                  [&](std::size_t i) { return overview.buffers[i].name == first.name; }))
    return toQt(first.name);
  if (first.kind == BufferKind::SubBuffer) return "Sub-buffers";
  if (isAllocation(first)) return "Allocations";
  return first.kind == BufferKind::Image ? "Images" : "Buffers";
}

FoldData loadFold(Session& session, const Overview& overview, const Lane& fold, TimeRange range,
                  Time resolution, const std::stop_token& stop) {
  if (fold.id.kind == LaneKind::BufferFold)
    return loadBuffers(session, overview, fold, range, resolution);
  FoldData data{foldName(overview, fold)};
  std::vector<Stretch> busy;
  for (const std::size_t i : *fold.members) {
    if (stop.stop_requested()) throw Cancelled();
    const bool isThread = fold.id.kind == LaneKind::ThreadFold;
    const TrackId track = isThread
                              ? TrackId{TrackKind::ThreadCalls, number(overview.threads[i].id)}
                              : TrackId{TrackKind::QueueCommands, number(overview.queues[i].id)};
    for (const Span& span : session.spans(track, range.from, range.to, resolution))
      busy.push_back({span.start, span.end, span.count, span.estimated});
    const auto worst = overview.worstOfThread.find(ThreadId{track.owner});
    if (!isThread || worst == overview.worstOfThread.end()) continue;
    data.worst = std::max(data.worst.value_or(worst->second), worst->second);
    addMarks(data, loadMarks(session, overview, {TrackKind::ThreadMarks, track.owner}, range,
                             2 * resolution));
  }
  sortStretches(busy);
  for (const Stretch& stretch : busy) joinStretch(data.stretches, stretch, resolution);
  sortMarks(data.marks);
  return data;
}

}  // namespace bufscope
