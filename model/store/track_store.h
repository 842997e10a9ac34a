#pragma once

#include <absl/container/flat_hash_map.h>

#include "model/database/span_chunk.h"
#include "model/database/sqlite.h"
#include "model/store/row_batch.h"

namespace bufscope {

/// Writes tracks as span_chunk.h describes, in jobs. Tracks that lie idle are not kept in memory.
class TrackStore {
 public:
  explicit TrackStore(Database& database) : database_(database) {}

  void keepOnly(TrackKind kind) { only_ = kind; }

  void add(TrackId track, const Span& span) {
    if (keeps(track)) database_.jobs().post([this, track, span] { add(load(track), 0, span); });
  }
  /// A span with no end yet, known by its call. It reaches the file only if a flush finds it open.
  void open(TrackId track, const Span& span);
  void close(TrackId track, CallId call);

  /// Writes the unfilled chunks that have changed, and returns when all is written.
  void flush();

 private:
  struct Level {
    void add(const Span& span);

    std::uint64_t chunk = 0;
    SpanEncoder encoder;
    std::vector<Span> folded;  ///< What the next level gets when the chunk is full.
    bool changed = false;
  };
  struct Track {
    TrackId id;
    std::vector<Level> levels;
    std::uint64_t lastFlush = 0;  ///< That wrote some of it.
  };
  struct OpenSpan {
    Time start = 0;
    SpanKind kind{};
    LabelId label{};
    StackId stack{};
    std::int64_t value = 0;
  };

  bool keeps(TrackId track) const { return !only_ || track.kind == *only_; }
  Track& load(TrackId id);
  void add(Track& track, std::size_t level, const Span& span);
  /// `ends` is when the last span of a full chunk ends.
  void write(const Track& track, std::size_t level, std::optional<Time> ends = std::nullopt);
  void writeChanged();
  void writeOpen();

  Database& database_;
  std::optional<TrackKind> only_;
  // The rest belongs to the jobs.
  absl::flat_hash_map<std::int64_t, Track> tracks_;
  /// By kind: no track whose owner is this or above has been dropped from memory.
  std::array<std::uint64_t, 256> firstUndropped_{};
  std::uint64_t flushes_ = 0;
  absl::flat_hash_map<std::pair<std::int64_t, CallId>, OpenSpan> newlyOpen_;
  RowBatch openRows_{database_, "open_spans"};
};

}  // namespace bufscope
