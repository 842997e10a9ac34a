#pragma once

#include <map>
#include <memory>

#include "model/database/span_chunk.h"
#include "model/database/sqlite.h"

namespace bufscope {

/// Answers Session::spans by descending a track's summaries only where they are too coarse.
class TrackReader {
 public:
  explicit TrackReader(Database& database) : database_(database) {}

  std::vector<Span> spans(TrackId track, Time from, Time to, Time resolution);

 private:
  struct Search;
  using Chunk = std::shared_ptr<const std::vector<Span>>;

  void visit(Search& search, int level, std::uint64_t index, const Span& span);
  Chunk fullChunk(TrackId track, int level, std::uint64_t index);
  const std::vector<UnfilledChunk>& unfilledChunks(TrackId track);
  void addOpenSpans(Search& search);

  Database& database_;
  std::int64_t version_ = 0;
  /// Full chunks never change. Two generations make a cheap least-recently-used cache.
  std::map<std::tuple<TrackId, int, std::uint64_t>, Chunk> recent_;
  std::map<std::tuple<TrackId, int, std::uint64_t>, Chunk> older_;
  std::map<TrackId, std::vector<UnfilledChunk>> unfilled_;
};

/// Folds the short spans that begin within one cell of `resolution`.
std::vector<Span> foldNeighbours(const std::vector<Span>& sorted, Time resolution);

}  // namespace bufscope
