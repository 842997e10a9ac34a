#include "capture/wire/ring.h"

#include <algorithm>

namespace bufscope::wire {

std::size_t RingReader::sealedBytes(std::uint64_t position) const {
  const std::uint64_t seal = __atomic_load_n(ring_.at(position), __ATOMIC_ACQUIRE);
  const auto bytes = static_cast<std::uint32_t>(seal);
  const bool plausible = bytes >= sizeof(RingEntry) && bytes <= Ring::kMaxEntry && bytes % 8 == 0;
  return plausible && seal == sealFor(position, bytes) ? bytes : 0;
}

bool RingReader::next(Record& record) {
  if (position_ - released_ >= Ring::kCapacity / 16) release();
  const std::size_t bytes = sealedBytes(position_);
  if (bytes == 0) return false;
  const auto* shared = reinterpret_cast<const RingEntry*>(ring_.at(position_));
  const RingEntry entry = *shared;
  if (entry.fieldCount > kMaxFields || entryBytes(entry.fieldCount, entry.textSize) != bytes)
    return false;

  const auto* values = reinterpret_cast<const std::uint64_t*>(shared + 1);
  const auto* fields = reinterpret_cast<const Field*>(values + entry.fieldCount);
  record.kind = entry.kind;
  record.code = entry.code;
  record.thread = entry.thread;
  record.stack = entry.stack;
  record.time = entry.time;
  record.values = {values, entry.fieldCount};
  record.fields = {fields, entry.fieldCount};
  record.text = {reinterpret_cast<const char*>(fields + entry.fieldCount), entry.textSize};
  position_ += bytes;
  return true;
}

void RingReader::release() {
  // The room past the end needs no clearing: no seal is ever looked for there.
  while (released_ < position_) {
    const std::uint64_t toEnd = Ring::kCapacity - released_ % Ring::kCapacity;
    const auto bytes = static_cast<std::size_t>(std::min(toEnd, position_ - released_));
    std::memset(ring_.at(released_), 0, bytes);
    released_ += bytes;
  }
  ring_.consumed.store(released_, std::memory_order_release);
}

bool RingReader::skipUnfinished() {
  const std::uint64_t end =
      std::min(ring_.reserved.load(std::memory_order_relaxed), released_ + Ring::kCapacity);
  for (std::uint64_t position = position_ + 8; position < end; position += 8) {
    if (sealedBytes(position) == 0) continue;
    position_ = position;
    return true;
  }
  return false;
}

}  // namespace bufscope::wire
