#include "model/database/span_chunk.h"

#include <algorithm>

#include "model/database/packed.h"
#include "model/database/schema.h"

namespace bufscope {

void fold(Span& into, const Span& next) {
  if (next.kind > into.kind || next.kind == SpanKind::Level) {
    into.kind = next.kind;
    into.label = next.label;
    into.stack = next.stack;
    into.call = next.call;
    into.value = next.value;
  }
  into.start = std::min(into.start, next.start);
  into.end = std::max(into.end, next.end);
  into.estimated |= next.estimated;
  into.count += next.count;
  into.peak = std::max(into.peak, next.peak);
}

std::vector<Span> readChunk(Database& database, TrackId track, int level, std::uint64_t index) {
  const auto stored = database.value<std::string>(
      "SELECT spans FROM span_chunks WHERE track = ? AND level = ? AND chunk = ?",
      schema::keyOf(track), level, index);
  return stored ? decodeChunk(*stored) : std::vector<Span>();
}

std::vector<UnfilledChunk> readUnfilledChunks(Database& database, TrackId track) {
  const auto top = database.value<int>("SELECT max(level) FROM span_chunks WHERE track = ?",
                                       schema::keyOf(track));
  if (!top) return {};
  if (*top < 0 || *top >= kMaxLevels) refuseDamagedBlob();
  std::vector<UnfilledChunk> chunks(*top + 1);
  std::uint64_t spansAbove = 0;
  for (int level = *top; level >= 0; --level) {
    UnfilledChunk& chunk = chunks[level];
    chunk.index = spansAbove * kFoldSpans / kChunkSpans;
    chunk.spans = readChunk(database, track, level, chunk.index);
    spansAbove = chunk.index * kChunkSpans + chunk.spans.size();
  }
  return chunks;
}

}  // namespace bufscope
