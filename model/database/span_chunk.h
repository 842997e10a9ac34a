#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/data/span.h"

// A track is stored as a tree of summaries. Level 0 has its spans in the order they were added, in
// chunks of 256. When a chunk is full, each 16 of its spans are folded into one at the next level.
// So span i of a level stands for spans 16i to 16i+15 of the level below, and the unfilled last
// chunks of all levels together cover the track.
namespace bufscope {

inline constexpr std::size_t kChunkSpans = 256;
inline constexpr std::size_t kFoldSpans = 16;
inline constexpr int kMaxLevels = 12;

/// Makes `into` stand for `next` as well.
void fold(Span& into, const Span& next);

/// A chunk being filled. It keeps its spans encoded, at about ten bytes each.
class ChunkBuilder {
 public:
  void add(const Span& span);
  std::size_t size() const { return size_; }
  std::vector<Span> spans() const;
  std::string stored() const;

 private:
  std::string bytes_;
  std::size_t size_ = 0;
  std::array<std::uint64_t, 2> previous_{};
};

/// Throws Error if `stored` is damaged.
std::vector<Span> decodeChunk(std::string_view stored);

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
