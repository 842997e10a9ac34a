#pragma once

#include <map>
#include <unordered_map>

#include "model/database/span_chunk.h"
#include "model/database/sqlite.h"

namespace bufscope {

/// Writes tracks as span_chunk.h describes. Only tracks in use are kept in memory.
class TrackStore {
 public:
  explicit TrackStore(Database& database) : database_(database) {}

  void add(TrackId track, const Span& span);
  /// A span with no end yet, known by its call. It reaches the file only if a flush finds it open.
  void open(TrackId track, const Span& span);
  void close(TrackId track, CallId call);

  /// Writes the unfilled chunks that have changed.
  void flush();

 private:
  struct Level {
    std::uint64_t chunk = 0;
    ChunkBuilder builder;
    bool changed = false;
  };
  struct Track {
    TrackId id;
    std::vector<Level> levels;
  };

  Track& load(TrackId id);
  void add(Track& track, std::size_t level, const Span& span);
  /// `ends` is when the last span of a full chunk ends.
  void write(const Track& track, std::size_t level, std::optional<Time> ends = std::nullopt);

  Database& database_;
  std::unordered_map<std::int64_t, Track> tracks_;
  std::map<std::pair<TrackId, CallId>, Span> newlyOpen_;
};

}  // namespace bufscope
