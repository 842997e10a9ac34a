#pragma once

#include <array>
#include <bit>
#include <cstdint>

// A stream is a StreamHeader, then frames: a FrameHeader and one zstd frame with a checksum.
// Each frame decodes on its own. docs/formats.md has the layout inside.
namespace bufscope::wire {

static_assert(std::endian::native == std::endian::little, "headers are little-endian");

inline constexpr std::array<char, 8> kStreamMagic{'\x89', 'B', 'U', 'F', 'R', 'A', 'W', '\n'};
inline constexpr std::uint32_t kStreamVersion = 1;
/// The most that a frame may take, packed or plain.
inline constexpr std::uint32_t kMaxFrameBytes = 4 << 20;

struct StreamHeader {
  std::array<char, 8> magic = kStreamMagic;
  std::uint32_t version = kStreamVersion;
};

struct FrameHeader {
  std::uint32_t packedBytes = 0;
  std::uint32_t plainBytes = 0;
};

static_assert(sizeof(StreamHeader) == 12 && sizeof(FrameHeader) == 8);

/// The requests that bufscope sends back. A byte with a signal's number relays that signal.
inline constexpr std::uint8_t kStopRequest = 0x80;
inline constexpr std::uint8_t kDetachRequest = 0x83;

}  // namespace bufscope::wire
