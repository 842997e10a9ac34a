#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

// struct v4l2_buffer and v4l2_plane, whose layouts vary with the sizes of a pointer and of time_t.
// The size is part of the request's number, and tells them apart.
namespace bufscope::agent {

struct V4l2Buffer {
  enum Memory : std::uint8_t { kMmap = 1, kUserPointer = 2, kDmaBuf = 4 };
  static constexpr std::size_t kLargest = 88;
  static constexpr std::uint32_t kMostPlanes = 8;

  struct Plane {
    std::uint64_t where = 0;  ///< An offset, a pointer or a descriptor, as `memory` says.
    std::uint32_t length = 0;
  };

  /// Empty for a size that no layout has.
  static std::optional<V4l2Buffer> decode(std::span<const char> bytes) {
    V4l2Buffer buffer;
    std::size_t memoryAt = 0;
    switch (bytes.size()) {
      case 88:
        buffer.pointerSize = 8;
        [[fallthrough]];
      case 80:  // 32-bit ARM with 64-bit time.
        memoryAt = 60;
        break;
      case 76:  // The same on x86, which does not align it.
        memoryAt = 56;
        break;
      case 68:
        memoryAt = 48;
        break;
      default:
        return std::nullopt;
    }
    buffer.index = word(bytes, 0, 4);
    buffer.type = word(bytes, 4, 4);
    buffer.memory = word(bytes, memoryAt, 4);
    const std::size_t whereSize = buffer.isPlanar() ? buffer.pointerSize : buffer.whereSize();
    buffer.own.where = word(bytes, memoryAt + 4, whereSize);
    buffer.own.length = word(bytes, memoryAt + 4 + buffer.pointerSize, 4);
    return buffer;
  }

  bool isPlanar() const { return type == 9 || type == 10; }
  std::size_t planeSize() const { return 56 + pointerSize; }
  /// `bytes` are planeSize() long.
  Plane decodePlane(std::span<const char> bytes) const {
    return {word(bytes, 8, whereSize()), static_cast<std::uint32_t>(word(bytes, 4, 4))};
  }

  std::uint32_t index = 0;
  std::uint32_t type = 0;
  std::uint32_t memory = 0;
  Plane own;  ///< If it is planar: the address and the number of its planes.
  std::size_t pointerSize = 4;

 private:
  /// The rest of the union may hold anything.
  std::size_t whereSize() const { return memory == kUserPointer ? pointerSize : 4; }

  static std::uint64_t word(std::span<const char> bytes, std::size_t at, std::size_t size) {
    std::uint64_t wide = 0;
    std::uint32_t narrow = 0;
    std::memcpy(size == 8 ? static_cast<void*>(&wide) : &narrow, &bytes[at], size);
    return wide | narrow;
  }
};

}  // namespace bufscope::agent
