#include "model/query/track_walk.h"

#include <map>
#include <queue>
#include <span>
#include <tuple>

#include "model/database/schema.h"
#include "model/database/span_chunk.h"

namespace bufscope {
namespace {

/// Spans are stored as they ended, not as they began. But a summary begins when the first of its
/// spans does, so opening summaries in order of start sorts the track while holding little of it.
class SortedSpans {
 public:
  SortedSpans(Database& database, std::span<const TrackId> tracks, Time from, Time to)
      : database_(database), from_(from), to_(to) {
    for (const TrackId track : tracks) {
      int level = 0;
      for (const UnfilledChunk& chunk : readUnfilledChunks(database, track)) {
        std::uint64_t index = chunk.index * kChunkSpans;
        for (const Span& span : chunk.spans) offer({span, track, level, index++});
        ++level;
      }
    }
  }

  /// Visits those that are left and begin before `limit`. False once `visit` has had enough.
  bool visitBefore(Time limit, const std::function<bool(const Span&)>& visit) {
    while (!pending_.empty() && pending_.top().span.start < limit) {
      const Node node = pending_.top();
      pending_.pop();
      if (node.level > 0)
        open(node);
      else if (!visit(node.span))
        return false;
    }
    return true;
  }

 private:
  struct Node {
    Span span;
    TrackId track;
    int level;
    std::uint64_t index;

    auto order() const { return std::tuple(span.start, -span.end, -level, index); }
    bool operator>(const Node& other) const { return order() > other.order(); }
  };

  void offer(const Node& node) {
    if (node.span.start <= to_ && node.span.end >= from_) pending_.push(node);
  }

  void open(const Node& summary) {
    constexpr std::size_t kOpenChunks = 64;
    const int level = summary.level - 1;
    const std::uint64_t first = summary.index * kFoldSpans;
    if (chunks_.size() >= kOpenChunks) chunks_.clear();
    const auto [entry, isNew] = chunks_.try_emplace({summary.track, level, first / kChunkSpans});
    std::vector<Span>& chunk = entry->second;
    if (isNew) chunk = readChunk(database_, summary.track, level, first / kChunkSpans);
    for (std::uint64_t child = first; child < first + kFoldSpans; ++child)
      if (child % kChunkSpans < chunk.size())
        offer({chunk[child % kChunkSpans], summary.track, level, child});
  }

  Database& database_;
  Time from_;
  Time to_;
  std::priority_queue<Node, std::vector<Node>, std::greater<>> pending_;
  std::map<std::tuple<TrackId, int, std::uint64_t>, std::vector<Span>> chunks_;
};

}  // namespace

void walkTracks(Database& database, const std::vector<TrackId>& tracks, Time from, Time to,
                const std::function<bool(const Span&)>& visit) {
  const Snapshot snapshot(database);
  SortedSpans ended(database, tracks, from, to);
  for (Rows rows = database.query("SELECT call, start, kind, label, stack, value FROM open_spans "
                                  "WHERE track = ? AND start BETWEEN 0 AND ? ORDER BY start, call",
                                  schema::keyOf(tracks.front()), to);
       rows.next();) {
    Span span{.end = kOpenEnd};
    rows.into(span.call, span.start, span.kind, span.label, span.stack, span.value);
    if (!ended.visitBefore(span.start, visit)) return;
    if (span.kind <= SpanKind::ErrorMark && !visit(span)) return;
  }
  ended.visitBefore(kOpenEnd, visit);
}

}  // namespace bufscope
