#pragma once

#include <vector>

#include "model/database/span_codec.h"

// A track is stored as a tree of summaries. Level 0 has its spans in the order they were added, in
// chunks of 256. When a chunk is full, each 16 of its spans are folded into one at the next level.
// So span i of a level stands for spans 16i to 16i+15 of the level below, and the unfilled last
// chunks of all levels together cover the track.
namespace bufscope {

inline constexpr std::size_t kFoldSpans = 16;
inline constexpr int kMaxLevels = 12;

/// Makes `into` stand for `next` as well.
void fold(Span& into, const Span& next);

struct UnfilledChunk {
  std::uint64_t index = 0;
  std::vector<Span> spans;
};
class Database;
/// The last chunk of each level of a track, from level 0 up. Empty for a track with no spans.
std::vector<UnfilledChunk> readUnfilledChunks(Database& database, TrackId track);
/// Empty if there is no such chunk.
std::vector<Span> readChunk(Database& database, TrackId track, int level, std::uint64_t index);

}  // namespace bufscope
