#include "model/query/track_reader.h"

#include <algorithm>

#include "model/database/schema.h"

namespace bufscope {
namespace {

/// Each is 16 KiB when decoded.
constexpr std::size_t kCachedChunks = 2048;
constexpr std::size_t kCachedTracks = 1024;

}  // namespace

std::vector<Span> foldNeighbours(const std::vector<Span>& sorted, Time resolution) {
  std::vector<Span> result;
  std::optional<std::size_t> open;
  for (const Span& span : sorted) {
    const bool isShort = span.end - span.start < resolution;
    // Cells are fixed in time, so that folds keep their shape while the view pans.
    if (isShort && open && span.start / resolution == result[*open].start / resolution) {
      fold(result[*open], span);
      continue;
    }
    if (isShort) open = result.size();
    result.push_back(span);
  }
  return result;
}

struct TrackReader::Search {
  TrackId track;
  Time from;
  Time to;
  Time resolution;
  std::vector<Span> found;
  std::optional<Span> levelBefore;
};

TrackReader::Chunk TrackReader::fullChunk(TrackId track, int level, std::uint64_t index) {
  if (recent_.size() >= kCachedChunks) older_ = std::exchange(recent_, {});
  const std::tuple key(track, level, index);
  if (const auto cached = recent_.find(key); cached != recent_.end()) return cached->second;
  const auto old = older_.find(key);
  return recent_[key] = old != older_.end() ? old->second
                                            : std::make_shared<const std::vector<Span>>(
                                                  readChunk(database_, track, level, index));
}

const std::vector<UnfilledChunk>& TrackReader::unfilledChunks(TrackId track) {
  const std::int64_t version = database_.value<std::int64_t>("PRAGMA data_version").value_or(0);
  if (std::exchange(version_, version) != version || unfilled_.size() >= kCachedTracks)
    unfilled_.clear();
  if (const auto cached = unfilled_.find(track); cached != unfilled_.end()) return cached->second;
  return unfilled_.emplace(track, readUnfilledChunks(database_, track)).first->second;
}

void TrackReader::visit(Search& search, int level, std::uint64_t index, const Span& span) {
  if (span.start > search.to) return;
  if (span.end < search.from) {
    if (span.kind == SpanKind::Level &&
        (!search.levelBefore || search.levelBefore->end <= span.end))
      search.levelBefore = span;
    return;
  }
  if (level == 0 || span.end - span.start < search.resolution) return search.found.push_back(span);

  const std::uint64_t first = index * kFoldSpans;
  const Chunk below = fullChunk(search.track, level - 1, first / kChunkSpans);
  for (std::uint64_t child = first; child < first + kFoldSpans; ++child)
    if (child % kChunkSpans < below->size())
      visit(search, level - 1, child, (*below)[child % kChunkSpans]);
}

void TrackReader::addOpenSpans(Search& search) {
  for (Rows rows = database_.query("SELECT call, start, kind, label, stack, value FROM open_spans "
                                   "WHERE track = ? AND start BETWEEN 0 AND ? ORDER BY call",
                                   schema::keyOf(search.track), search.to);
       rows.next();) {
    Span span{.end = kOpenEnd};
    rows.into(span.call, span.start, span.kind, span.label, span.stack, span.value);
    if (span.kind > SpanKind::ErrorMark) continue;
    // A leak of maps or events would otherwise give a span for each, all on top of one another.
    Span* last = search.found.empty() ? nullptr : &search.found.back();
    const bool hidden = last != nullptr && last->end == kOpenEnd && search.resolution > 0 &&
                        search.track.kind != TrackKind::ThreadCalls &&
                        search.track.kind != TrackKind::CameraHolds &&
                        (span.start < search.from || span.start - last->start < search.resolution);
    hidden ? fold(*last, span) : search.found.push_back(span);
  }
}

std::vector<Span> TrackReader::spans(TrackId track, Time from, Time to, Time resolution) {
  const Snapshot snapshot(database_);
  Search search{track, from, to, resolution};
  const std::vector<UnfilledChunk>& unfilled = unfilledChunks(track);
  for (int level = static_cast<int>(unfilled.size()) - 1; level >= 0; --level) {
    std::uint64_t index = unfilled[level].index * kChunkSpans;
    for (const Span& span : unfilled[level].spans) visit(search, level, index++, span);
  }
  if (track.kind == TrackKind::ThreadCalls || track.kind == TrackKind::BufferMaps ||
      track.kind == TrackKind::CameraHolds || track.kind == TrackKind::BufferEvents)
    addOpenSpans(search);

  std::ranges::stable_sort(search.found, {}, &Span::start);
  if (resolution > 0) search.found = foldNeighbours(search.found, resolution);
  if (std::optional<Span>& before = search.levelBefore) {
    before->start = before->end;
    before->count = 1;
    before->peak = before->value;
    search.found.insert(search.found.begin(), *before);
  }
  return std::move(search.found);
}

}  // namespace bufscope
