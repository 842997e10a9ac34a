#pragma once

#include <cstdint>
#include <string_view>

// LEB128 numbers, and the zigzag mapping that keeps small negative differences short.
namespace bufscope::wire {

inline constexpr std::size_t kMaxVarint = 10;

inline char* putVarint(char* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

/// Writes `value` as its difference from `previous`, which it then replaces.
inline char* putDelta(char* out, std::uint64_t value, std::uint64_t& previous) {
  const std::uint64_t difference = value - previous;
  previous = value;
  return putVarint(out, difference << 1 ^ (0 - (difference >> 63)));
}

/// Reads untrusted bytes. Past their end it gives zeros, and failed() says so.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {})
      : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool atEnd() const { return at_ == end_; }
  bool failed() const { return failed_; }

  std::uint8_t byte() {
    if (at_ != end_) return static_cast<std::uint8_t>(*at_++);
    failed_ = true;
    return 0;
  }

  std::uint64_t varint() {
    if (at_ != end_ && static_cast<std::uint8_t>(*at_) < 0x80) [[likely]]
      return static_cast<std::uint8_t>(*at_++);
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint8_t next = byte();
      value |= static_cast<std::uint64_t>(next & 0x7f) << shift;
      if (next < 0x80) return value;
    }
    failed_ = true;
    return 0;
  }

  std::uint64_t delta(std::uint64_t& previous) {
    const std::uint64_t zigzag = varint();
    return previous += zigzag >> 1 ^ (0 - (zigzag & 1));
  }

  std::string_view take(std::uint64_t size) {
    if (size > static_cast<std::uint64_t>(end_ - at_)) {
      failed_ = true;
      return {};
    }
    at_ += size;
    return {at_ - size, static_cast<std::size_t>(size)};
  }

  std::string_view rest() { return take(end_ - at_); }

 private:
  const char* at_;
  const char* end_;
  bool failed_ = false;
};

}  // namespace bufscope::wire
