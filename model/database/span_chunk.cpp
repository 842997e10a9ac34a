#include "model/database/span_chunk.h"

#include <algorithm>

#include "capture/wire/varint.h"
#include "model/database/packed.h"
#include "model/database/schema.h"

namespace bufscope {
namespace {

constexpr std::uint8_t kKindMask = 0x3f;
constexpr std::uint8_t kEstimated = 0x40;
constexpr std::uint8_t kFolded = 0x80;
constexpr std::size_t kMaxSpanBytes = 1 + 8 * wire::kMaxVarint;
constexpr Time kLatest = Time{1} << 62;

}  // namespace

void fold(Span& into, const Span& next) {
  Span folded = next.kind > into.kind || next.kind == SpanKind::Level ? next : into;
  folded.start = std::min(into.start, next.start);
  folded.end = std::max(into.end, next.end);
  folded.estimated = into.estimated || next.estimated;
  folded.count = into.count + next.count;
  folded.peak = std::max(into.peak, next.peak);
  into = folded;
}

void ChunkBuilder::add(const Span& span) {
  std::array<char, kMaxSpanBytes> encoded;
  char* out = encoded.data();
  std::uint64_t zero = 0;
  *out++ = static_cast<char>(number(span.kind) | (span.estimated ? kEstimated : 0) |
                             (span.count > 1 ? kFolded : 0));
  out = wire::putVarint(out, number(span.label));
  out = wire::putVarint(out, number(span.stack));
  out = wire::putDelta(out, number(span.call), previous_[0]);
  out = wire::putDelta(out, span.value, zero);
  if (span.count > 1) out = wire::putVarint(wire::putVarint(out, span.count), span.peak);
  out = wire::putDelta(out, span.start, previous_[1]);
  out = wire::putVarint(out, std::max<Time>(span.end - span.start, 0));
  bytes_.append(encoded.data(), out);
  ++size_;
}

std::string ChunkBuilder::stored() const { return packBlob(bytes_); }

static std::vector<Span> decodeSpans(std::string_view plain) {
  std::vector<Span> spans;
  spans.reserve(std::min(kChunkSpans, plain.size() / 7));
  std::array<std::uint64_t, 2> previous{};
  for (wire::ByteReader reader(plain); !reader.atEnd();) {
    Span& span = spans.emplace_back();
    std::uint64_t zero = 0;
    const std::uint8_t first = reader.byte();
    span.kind = static_cast<SpanKind>(first & kKindMask);
    span.estimated = (first & kEstimated) != 0;
    span.label = static_cast<LabelId>(reader.varint());
    span.stack = static_cast<StackId>(reader.varint());
    span.call = static_cast<CallId>(reader.delta(previous[0]));
    span.value = static_cast<std::int64_t>(reader.delta(zero));
    span.peak = span.kind == SpanKind::Level ? span.value : 0;
    if ((first & kFolded) != 0) {
      span.count = reader.varint();
      span.peak = static_cast<std::int64_t>(reader.varint());
    }
    const std::uint64_t start = reader.delta(previous[1]);
    const std::uint64_t length = reader.varint();
    if (reader.failed() || spans.size() > kChunkSpans || span.kind > SpanKind::ErrorMark ||
        start >= kLatest || length >= kLatest)
      refuseDamagedBlob();
    span.start = static_cast<Time>(start);
    span.end = static_cast<Time>(start + length);
  }
  return spans;
}

std::vector<Span> ChunkBuilder::spans() const { return decodeSpans(bytes_); }

std::vector<Span> decodeChunk(std::string_view stored) {
  std::array<char, kChunkSpans * kMaxSpanBytes> room;
  return decodeSpans(unpackBlob(stored, room));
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
