#include "model/store/track_store.h"

#include <algorithm>
#include "model/database/schema.h"

namespace bufscope {

void TrackStore::Level::add(const Span& span) {
  if (encoder.size() % kFoldSpans == 0)
    folded.push_back(span);
  else
    fold(folded.back(), span);
  encoder.add(span);
}

TrackStore::Track& TrackStore::load(TrackId id) {
  const auto [entry, isNew] = tracks_.try_emplace(schema::keyOf(id));
  Track& track = entry->second;
  if (!isNew) return track;
  track.id = id;
  if (id.owner >= firstUndropped_[number(id.kind)]) return track;
  for (const UnfilledChunk& chunk : readUnfilledChunks(database_, id)) {
    Level& level = track.levels.emplace_back(Level{chunk.index});
    for (const Span& span : chunk.spans) level.add(span);
  }
  return track;
}

void TrackStore::add(Track& track, std::size_t level, const Span& span) {
  if (level == track.levels.size()) track.levels.emplace_back();
  Level& current = track.levels[level];
  current.add(span);
  current.changed = true;
  if (current.encoder.size() < kChunkSpans) return;

  const std::vector<Span> folded = std::move(current.folded);
  write(track, level, std::ranges::max(folded, {}, &Span::end).end);
  current = {current.chunk + 1};
  for (const Span& each : folded) add(track, level + 1, each);
}

void TrackStore::write(const Track& track, std::size_t level, std::optional<Time> ends) {
  const std::string stored = track.levels[level].encoder.stored();
  database_.run("REPLACE INTO span_chunks VALUES(?, ?, ?, ?, ?)", schema::keyOf(track.id), level,
                track.levels[level].chunk, ends, Blob{stored});
}

void TrackStore::open(TrackId track, const Span& span) {
  if (!keeps(track)) return;
  database_.jobs().post([this, key = std::pair(schema::keyOf(track), span.call),
                         open = OpenSpan{span.start, span.kind, span.label, span.stack,
                                         span.value}] { newlyOpen_[key] = open; });
}

void TrackStore::close(TrackId track, CallId call) {
  if (!keeps(track)) return;
  database_.jobs().post([this, key = std::pair(schema::keyOf(track), call)] {
    if (newlyOpen_.erase(key) == 0)
      database_.run("DELETE FROM open_spans WHERE track = ? AND call = ?", key.first, key.second);
  });
}

void TrackStore::writeChanged() {
  ++flushes_;
  std::vector<std::pair<std::int64_t, Track*>> changed;
  for (auto& [key, track] : tracks_)
    if (std::ranges::any_of(track.levels, &Level::changed)) changed.emplace_back(key, &track);
  // In the order of the index, which then changes page by page.
  std::ranges::sort(changed);
  for (const auto& [key, track] : changed) {
    track->lastFlush = flushes_;
    for (std::size_t level = 0; level < track->levels.size(); ++level)
      if (std::exchange(track->levels[level].changed, false)) write(*track, level);
  }
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    const auto idle = entry++;
    if (idle->second.lastFlush == flushes_) continue;
    std::uint64_t& first = firstUndropped_[number(idle->second.id.kind)];
    first = std::max(first, std::uint64_t{idle->second.id.owner} + 1);
    tracks_.erase(idle);
  }
}

void TrackStore::writeOpen() {
  std::vector<std::pair<std::pair<std::int64_t, CallId>, OpenSpan>> spans(newlyOpen_.begin(),
                                                                          newlyOpen_.end());
  newlyOpen_.clear();
  std::ranges::sort(spans, {}, [](const auto& each) { return each.first; });
  for (const auto& [key, span] : spans)
    openRows_.add(key.first, key.second, span.start, span.kind, span.label, span.stack, span.value);
  openRows_.flush();
}

void TrackStore::flush() {
  database_.jobs().finish();
  writeChanged();
  writeOpen();
  database_.jobs().finish();
}

}  // namespace bufscope
