#include "views/timeline/seeking.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <unordered_map>

#include "model/data/error.h"
#include "model/data/time_range.h"
#include "views/shared/text.h"
#include "views/timeline/links.h"
#include "views/timeline/mark_data.h"
#include "views/timeline/targets.h"

namespace bufscope {
namespace {

/// Orders things by time, and those of one instant in some fixed way.
using SeekKey = std::tuple<Time, int, std::uint64_t, std::uint32_t>;
constexpr int kMarkRank = 256;

SeekKey keyOf(const Overview& overview, const Selection& selection, const SeekKey& otherwise) {
  if (selection.hasFinding())
    return {selection.time, kMarkRank, number(selection.call), number(selection.finding)};
  if (selection.span)
    return {selection.span->start, number(selection.span->kind), number(selection.call), 0};
  if (selection.call != CallId{}) return {selection.time, kMarkRank, number(selection.call), 0};
  // A buffer that a search has found has its time. One that was merely selected has none.
  const BufferInfo* buffer = overview.buffer(selection.buffer);
  if (buffer && selection.time == buffer->created)
    return {buffer->created, 0, 0, number(buffer->id)};
  return otherwise;
}

class Seeker {
 public:
  using Wanted = std::function<bool(const Span&)>;

  Seeker(Session& session, const Overview& overview, const SeekStart& start, std::stop_token stop)
      : session_(session),
        overview_(overview),
        stop_(std::move(stop)),
        forward_(start.direction == Direction::Forward),
        from_(keyOf(overview, start.selection, {start.time, forward_ ? -1 : kMarkRank + 1, 0, 0})) {
  }

  const std::optional<Selection>& best() const { return best_; }

  void offer(const Selection& candidate) {
    const SeekKey key = keyOf(overview_, candidate, from_);
    const auto precedes = [this](const SeekKey& a, const SeekKey& b) {
      return forward_ ? a < b : b < a;
    };
    if (!precedes(from_, key) || (best_ && !precedes(key, bestKey_))) return;
    best_ = candidate;
    bestKey_ = key;
  }

  void scan(TrackId track, const Wanted& wanted) {
    const auto consider = [&](const Span& span) {
      if (stop_.stop_requested()) throw Cancelled();
      if (wanted(span)) offer(selectionOf(track, span));
    };
    const Time start = std::get<Time>(from_);
    if (forward_) {
      session_.forEachSpanWhile(track, start, TimeRange::kLatest, [&](const Span& span) {
        if (best_ && span.start > std::get<Time>(bestKey_)) return false;
        consider(span);
        return true;
      });
      return;
    }
    // Tracks are read forwards, so this reads ever earlier windows, and narrows a crowded one.
    constexpr int kCrowd = 20'000;
    Time reach = 100'000;
    for (Time to = start; to >= (best_ ? std::get<Time>(bestKey_) : 0);) {
      const Time from = to - reach;
      int seen = 0;
      session_.forEachSpanWhile(track, from, to, [&](const Span& span) {
        if (span.start < from) return true;
        consider(span);
        return ++seen < kCrowd || reach < 8;
      });
      if (seen >= kCrowd && reach >= 8) {
        reach /= 8;
        continue;
      }
      to = from - 1;
      if (seen < kCrowd / 4) reach = std::min(reach * 4, TimeRange::kLatest);
    }
  }

 private:
  Session& session_;
  const Overview& overview_;
  std::stop_token stop_;
  bool forward_;
  SeekKey from_;
  std::optional<Selection> best_;
  SeekKey bestKey_;
};

std::optional<Selection> seekTextOnce(Session& session, const Overview& overview,
                                      const QString& text, const SeekStart& start,
                                      const std::stop_token& stop) {
  const auto holds = [&text](const QString& words) {
    return words.contains(text, Qt::CaseInsensitive);
  };
  const std::vector<LabelId> labels = session.labelsWith(text.toStdString());
  const auto named = [&labels](const Span& span) {
    return std::binary_search(labels.begin(), labels.end(), span.label);
  };
  Places places;
  std::unordered_map<StackId, bool> inFile;
  const auto placed = [&](StackId stack) {
    const auto [known, isNew] = inFile.try_emplace(stack);
    if (isNew) {
      places.add(session, stack);
      known->second = holds(places.at(stack));
    }
    return known->second;
  };

  // The cheapest come first, since each hit bounds the search of the longer tracks.
  Seeker seeker(session, overview, start, stop);
  for (const BufferInfo& buffer : overview.buffers)
    if (holds(toQt(buffer.name))) seeker.offer({.buffer = buffer.id, .time = buffer.created});
  for (const Finding& finding : overview.findings) {
    if (holds(toQt(finding.rule)) || holds(toQt(finding.title)))
      seeker.scan({TrackKind::FindingMarks, number(finding.id)}, [](const Span&) { return true; });
  }
  for (const QueueInfo& queue : overview.queues) {
    if (labels.empty()) break;
    seeker.scan({TrackKind::QueueCommands, number(queue.id)},
                [&](const Span& span) { return span.kind == SpanKind::Kernel && named(span); });
  }
  for (const ThreadInfo& thread : overview.threads) {
    seeker.scan({TrackKind::ThreadCalls, number(thread.id)},
                [&](const Span& span) { return named(span) || placed(span.stack); });
  }
  if (const std::optional<Selection>& hit = seeker.best()) return withLane(session, overview, *hit);
  return {};
}

}  // namespace

std::optional<Selection> seekInLane(Session& session, const Overview& overview,
                                    const std::vector<TrackId>& tracks, const SeekStart& start,
                                    const std::stop_token& stop) {
  Seeker seeker(session, overview, start, stop);
  for (const TrackId track : tracks) {
    if (track.kind == TrackKind::DriverReferences) continue;
    seeker.scan(track, [&overview](const Span& span) { return !isSuppressedMark(overview, span); });
  }
  return seeker.best();
}

std::optional<Selection> seekText(Session& session, const Overview& overview, const QString& text,
                                  const SeekStart& start, const std::stop_token& stop) {
  if (auto hit = seekTextOnce(session, overview, text, start, stop)) return hit;
  const Time end = TimeRange::ofRun(overview.summary.duration).to;
  return seekTextOnce(
      session, overview, text,
      {.time = start.direction == Direction::Forward ? 0 : end, .direction = start.direction},
      stop);
}

}  // namespace bufscope
