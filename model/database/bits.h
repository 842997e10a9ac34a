#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// Numbers in as few bits as they need, lowest first. A number's *order* is the width of its
// magnitude, with its sign. It is written against the order of an earlier number of its kind, and
// then come the bits below the magnitude's highest.
namespace bufscope {

static_assert(std::endian::native == std::endian::little);

class BitWriter {
 public:
  /// `value` has no more than `count` bits, and that is at most 63.
  void put(std::uint64_t value, unsigned count) {
    word_ |= value << used_;
    if ((used_ += count) < 64) return;
    bytes_.append(reinterpret_cast<const char*>(&word_), sizeof word_);
    used_ -= 64;
    word_ = value >> (count - used_);
  }

  void putNumber(std::int64_t number, std::int8_t& lastOrder) {
    const auto bits = static_cast<std::uint64_t>(number);
    const std::uint64_t magnitude = number < 0 ? 0 - bits : bits;
    const int width = static_cast<int>(std::bit_width(magnitude));
    const int order = number < 0 ? -width : width;
    const int step = order - lastOrder;
    lastOrder = static_cast<std::int8_t>(order);
    if (step == 0)
      put(0, 1);
    else if (step == 1 || step == -1)
      put(step < 0 ? 0b101 : 0b001, 3);
    else
      put(static_cast<std::uint64_t>(order + 64) << 2 | 0b11, 10);
    if (width > 1) put(magnitude ^ std::uint64_t{1} << (width - 1), width - 1);
  }

  void appendTo(std::string& out) const {
    out.append(bytes_).append(reinterpret_cast<const char*>(&word_), (used_ + 7) / 8);
  }

 private:
  std::string bytes_;
  std::uint64_t word_ = 0;
  unsigned used_ = 0;
};

/// Reads untrusted bytes. Past their end it gives zeros, and failed() says so.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  bool failed() const { return position_ > 8 * bytes_.size(); }

  std::uint64_t take(unsigned count) {
    if (count > 32) {
      const std::uint64_t low = take(32);
      return low | take(count - 32) << 32;
    }
    std::uint64_t word = 0;
    if (const std::size_t first = position_ / 8; first + sizeof word <= bytes_.size())
      std::memcpy(&word, bytes_.data() + first, sizeof word);
    else if (first < bytes_.size())
      std::memcpy(&word, bytes_.data() + first, bytes_.size() - first);
    word >>= position_ % 8;
    position_ += count;
    return word & ((std::uint64_t{1} << count) - 1);
  }

  std::int64_t takeNumber(std::int8_t& lastOrder) {
    int order = lastOrder;  // NOLINT(bugprone-signed-char-misuse): it is a number.
    if (take(1) != 0)
      order = take(1) != 0 ? static_cast<int>(take(8)) - 64 : order + (take(1) != 0 ? -1 : 1);
    order = std::clamp(order, -64, 64);
    lastOrder = static_cast<std::int8_t>(order);
    if (order == 0) return 0;
    const unsigned below = (order < 0 ? -order : order) - 1;
    const std::uint64_t magnitude = std::uint64_t{1} << below | take(below);
    return static_cast<std::int64_t>(order < 0 ? 0 - magnitude : magnitude);
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace bufscope
