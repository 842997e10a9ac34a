#include "model/store/track_store.h"

#include <algorithm>
#include "model/database/schema.h"

namespace bufscope {

TrackStore::Track& TrackStore::load(TrackId id) {
  const auto [entry, isNew] = tracks_.try_emplace(schema::keyOf(id));
  Track& track = entry->second;
  if (!isNew) return track;
  track.id = id;
  for (const UnfilledChunk& chunk : readUnfilledChunks(database_, id)) {
    Level& level = track.levels.emplace_back(Level{chunk.index});
    for (const Span& span : chunk.spans) level.builder.add(span);
  }
  return track;
}

void TrackStore::add(TrackId track, const Span& span) { add(load(track), 0, span); }

void TrackStore::add(Track& track, std::size_t level, const Span& span) {
  if (level == track.levels.size()) track.levels.emplace_back();
  Level& current = track.levels[level];
  current.builder.add(span);
  current.changed = true;
  if (current.builder.size() < kChunkSpans) return;

  const std::vector<Span> spans = current.builder.spans();
  write(track, level, std::ranges::max(spans, {}, &Span::end).end);
  current = {current.chunk + 1};
  for (std::size_t first = 0; first < spans.size(); first += kFoldSpans) {
    Span folded = spans[first];
    for (std::size_t i = 1; i < kFoldSpans; ++i) fold(folded, spans[first + i]);
    add(track, level + 1, folded);
  }
}

void TrackStore::write(const Track& track, std::size_t level, std::optional<Time> ends) {
  const std::string stored = track.levels[level].builder.stored();
  database_.run(
      "INSERT INTO span_chunks VALUES(?, ?, ?, ?, ?) "
      "ON CONFLICT(track, level, chunk) DO UPDATE SET ends = excluded.ends, spans = excluded.spans",
      schema::keyOf(track.id), level, track.levels[level].chunk, ends, Blob{stored});
}

void TrackStore::open(TrackId track, const Span& span) { newlyOpen_[{track, span.call}] = span; }

void TrackStore::close(TrackId track, CallId call) {
  if (newlyOpen_.erase({track, call}) == 0)
    database_.run("DELETE FROM open_spans WHERE track = ? AND call = ?", schema::keyOf(track),
                  call);
}

void TrackStore::flush() {
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    Track& track = entry->second;
    bool inUse = false;
    for (std::size_t level = 0; level < track.levels.size(); ++level) {
      if (!std::exchange(track.levels[level].changed, false)) continue;
      write(track, level);
      inUse = true;
    }
    entry = inUse ? std::next(entry) : tracks_.erase(entry);
  }
  for (const auto& [key, span] : std::exchange(newlyOpen_, {}))
    database_.run("INSERT OR REPLACE INTO open_spans VALUES(?, ?, ?, ?, ?, ?, ?)",
                  schema::keyOf(key.first), span.call, span.start, span.kind, span.label,
                  span.stack, span.value);
}

}  // namespace bufscope
