#include "capture/wire/frame_codec.h"

#include <algorithm>

namespace bufscope::wire {
namespace {

// The first byte of a record: its kind, and which optional parts follow.
constexpr std::uint8_t kKindMask = 0x3f;
constexpr std::uint8_t kHasOrigin = 0x40;
constexpr std::uint8_t kHasText = 0x80;

bool hasCode(Kind kind) { return kind == Kind::CallBegin || kind == Kind::CallbackBegin; }
bool isTime(Field field) { return field >= Field::DeviceQueued; }

}  // namespace

inline char* FrameEncoder::Column::reserve(std::size_t more) {
  if (used + more > bytes.size()) [[unlikely]]
    bytes.resize(2 * (used + more));
  return bytes.data() + used;
}

void FrameEncoder::add(const Record& record) {
  const std::size_t most = (record.fields.size() + 8) * (kMaxVarint + 1);
  char* main = main_.reserve(most + record.text.size());
  char* times = times_.reserve(most);

  const bool moved = record.process != state_.process || record.thread != state_.thread;
  *main++ = static_cast<char>((static_cast<std::uint8_t>(record.kind) & kKindMask) |
                              (moved ? kHasOrigin : 0) | (record.text.empty() ? 0 : kHasText));
  if (moved) {
    main = putVarint(main, state_.process = record.process);
    main = putVarint(main, state_.thread = record.thread);
  }
  if (hasCode(record.kind)) {
    main = putVarint(main, record.code);
    main = putVarint(main, record.stack);
  }
  times = putDelta(times, record.time, state_.time);

  main = putVarint(main, record.fields.size());
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const Field field = record.fields[i];
    std::uint64_t& previous = state_.values[static_cast<std::uint8_t>(field)];
    *main++ = static_cast<char>(field);
    if (isTime(field))
      times = putDelta(times, record.values[i], previous);
    else
      main = putDelta(main, record.values[i], previous);
  }
  if (!record.text.empty()) {
    main = putVarint(main, record.text.size());
    main = std::copy(record.text.begin(), record.text.end(), main);
  }
  main_.used = main - main_.bytes.data();
  times_.used = times - times_.bytes.data();
}

std::string FrameEncoder::take() {
  std::array<char, kMaxVarint> length{};
  std::string frame(length.data(), putVarint(length.data(), main_.used));
  frame.reserve(frame.size() + size());
  frame.append(main_.bytes.data(), main_.used).append(times_.bytes.data(), times_.used);
  main_.used = times_.used = 0;
  state_ = {};
  return frame;
}

FrameDecoder::FrameDecoder(std::string_view plain) {
  ByteReader whole(plain);
  main_ = ByteReader(whole.take(whole.varint()));
  times_ = ByteReader(whole.rest());
  damaged_ = whole.failed();
}

[[gnu::flatten]] bool FrameDecoder::hasAny(std::initializer_list<Kind> kinds) const {
  std::uint64_t wanted = 0;
  for (const Kind kind : kinds) wanted |= std::uint64_t{1} << static_cast<std::uint8_t>(kind);
  for (ByteReader main = main_; !main.atEnd() && !main.failed();) {
    const std::uint8_t first = main.byte();
    if ((wanted >> (first & kKindMask) & 1) != 0) return true;
    for (int left = ((first & kHasOrigin) != 0 ? 2 : 0) +
                    (hasCode(static_cast<Kind>(first & kKindMask)) ? 2 : 0);
         left > 0; --left)
      main.varint();
    for (std::uint64_t left = main.varint(); left > 0 && !main.failed(); --left)
      if (!isTime(static_cast<Field>(main.byte()))) main.varint();
    if ((first & kHasText) != 0) main.take(main.varint());
  }
  return false;
}

// The readers are copied and all is inlined, so that they stay in registers.
[[gnu::flatten]] bool FrameDecoder::next(Record& record) {
  if (damaged_ || main_.atEnd()) return false;
  ByteReader main = main_;
  ByteReader times = times_;
  const std::uint8_t first = main.byte();
  record.kind = static_cast<Kind>(first & kKindMask);
  if ((first & kHasOrigin) != 0) {
    state_.process = static_cast<std::uint32_t>(main.varint());
    state_.thread = static_cast<std::uint32_t>(main.varint());
  }
  record.process = state_.process;
  record.thread = state_.thread;
  const bool isCall = hasCode(record.kind);
  record.code = isCall ? static_cast<std::uint16_t>(main.varint()) : 0;
  record.stack = isCall ? static_cast<std::uint32_t>(main.varint()) : 0;
  record.time = times.delta(state_.time);

  const std::uint64_t count = main.varint();
  if (count > kMaxFields) {
    damaged_ = true;
    return false;
  }
  if (count > fields_.size()) [[unlikely]] {
    fields_.resize(count);
    values_.resize(count);
  }
  Field* fields = fields_.data();
  std::uint64_t* values = values_.data();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint8_t field = main.byte();
    fields[i] = static_cast<Field>(field);
    std::uint64_t& previous = state_.values[field];
    values[i] = isTime(static_cast<Field>(field)) ? times.delta(previous) : main.delta(previous);
  }
  record.fields = {fields, static_cast<std::size_t>(count)};
  record.values = {values, static_cast<std::size_t>(count)};
  record.text = (first & kHasText) != 0 ? main.take(main.varint()) : std::string_view();

  main_ = main;
  times_ = times;
  damaged_ = main.failed() || times.failed() || record.text.size() > kMaxText;
  return !damaged_;
}

}  // namespace bufscope::wire
