#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "capture/wire/record.h"

// The shared memory between one process and bufscope-target. All its threads write to one ring:
// the atomic add that reserves a record's room also gives it its place in the process's sequence.
// The layout is private to one build, unlike the stream's.
namespace bufscope::wire {

/// The fixed part of a record in the ring. Values, fields and text follow, padded to 8 bytes.
struct RingEntry {
  /// Written last. Holds the size and a hash of the position, by which the reader finds the next
  /// record behind one whose writer died.
  std::uint64_t seal;
  std::uint64_t time;
  std::uint32_t thread;
  std::uint32_t stack;
  std::uint16_t code;
  std::uint16_t fieldCount;
  std::uint16_t textSize;
  Kind kind;
};
static_assert(sizeof(RingEntry) == 32);

constexpr std::size_t entryBytes(std::size_t fields, std::size_t text) {
  return (sizeof(RingEntry) + fields * 9 + text + 7) & ~std::size_t{7};
}

constexpr std::uint64_t sealFor(std::uint64_t position, std::size_t bytes) {
  return ((position + 1) * 0x9e3779b97f4a7c15 & 0xffffffff00000000) | bytes;
}

/// What the process has seen of OpenCL, to explain a capture with nothing in it.
enum Sighting : std::uint32_t { kNoPlatform = 1, kContextMade = 2 };

struct Ring {
  static constexpr std::size_t kCapacity = 4 << 20;
  static constexpr std::size_t kMaxEntry = entryBytes(kMaxFields, kMaxText);

  alignas(64) std::atomic<std::uint64_t> reserved;
  alignas(64) std::atomic<std::uint64_t> consumed;
  std::atomic<bool> closed;                      ///< Nobody reads any more.
  alignas(64) std::atomic<std::uint32_t> waits;  ///< Counts up while a writer waits for room.
  std::atomic<std::uint32_t> sightings;
  /// Zero wherever no record is. One that starts near the end runs on past it, unbroken.
  alignas(64) std::array<std::uint64_t, (kCapacity + kMaxEntry) / 8> words;

  std::uint64_t* at(std::uint64_t position) { return &words[position % kCapacity / 8]; }
};
static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

/// Appends a record within kMaxFields and kMaxText. While the ring is full it calls `wait`, and
/// drops the record once that gives false.
template <typename Wait>
void append(Ring& ring, const Record& record, Wait wait) {
  const std::size_t count = record.fields.size();
  const std::size_t bytes = entryBytes(count, record.text.size());
  const std::uint64_t position = ring.reserved.fetch_add(bytes, std::memory_order_relaxed);
  while (position + bytes > ring.consumed.load(std::memory_order_acquire) + Ring::kCapacity) {
    ring.waits.fetch_add(1, std::memory_order_relaxed);
    if (!wait()) return;
  }

  // The reader's core had these lines last, when it cleared them.
  __builtin_prefetch(ring.at(position + 512), 1);
  auto* entry = reinterpret_cast<RingEntry*>(ring.at(position));
  entry->time = record.time;
  entry->thread = record.thread;
  entry->stack = record.stack;
  entry->code = record.code;
  entry->fieldCount = static_cast<std::uint16_t>(count);
  entry->textSize = static_cast<std::uint16_t>(record.text.size());
  entry->kind = record.kind;
  auto* values = reinterpret_cast<std::uint64_t*>(entry + 1);
  auto* fields = reinterpret_cast<Field*>(values + count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = record.values[i];
    fields[i] = record.fields[i];
  }
  if (!record.text.empty()) std::memcpy(fields + count, record.text.data(), record.text.size());
  __atomic_store_n(&entry->seal, sealFor(position, bytes), __ATOMIC_RELEASE);
}

/// The one reader of a ring. The process may have scribbled on it, so every size is checked.
class RingReader {
 public:
  explicit RingReader(Ring& ring) : ring_(ring) {}

  /// The record is valid until the next call. False if the next one is not written yet.
  bool next(Record& record);
  /// Gives the room of all that was read back to the writers.
  void release();
  /// Passes over a record that will never be finished. False if none follows it.
  bool skipUnfinished();

  std::uint64_t position() const { return position_; }

 private:
  /// The size of a sealed record at `position`, or 0.
  std::size_t sealedBytes(std::uint64_t position) const;

  Ring& ring_;
  std::uint64_t position_ = 0;
  std::uint64_t released_ = 0;
};

}  // namespace bufscope::wire
