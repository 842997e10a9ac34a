#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "capture/wire/clock.h"

// What the inspector and a serving bufscope-target say to each other. docs/remote.md has the
// order.
namespace bufscope::link {

inline constexpr std::uint64_t kMagic = 0x45504f4353465542;  // "BUFSCOPE"
/// Raise it with any change to the messages. Hello must stay as it is.
inline constexpr std::uint64_t kVersion = 3;
inline constexpr std::uint16_t kDefaultPort = 7420;

/// Each names what its `first`, `second` and `text` hold. A position counts the bytes of a run's
/// stream.
enum class Type : std::uint8_t {
  /// kMagic, kVersion; bufscope's version. All that follows it is inside TLS.
  Hello = 0xb5,
  Refused = 0xb6,  ///< Text: why. The connection then closes.

  // From the inspector.
  Start = 1,   ///< A new id for the run, and Job bits. Sent again, it does not start another.
  Resume = 2,  ///< The run's id, and the position to go on from.
  Ack = 3,     ///< The position up to which all has arrived.
  Stop = 4,    ///< How many times the user has asked for that in this run.
  Fetch =
      5,  ///< An offset and a count of bytes. Text: the path of a module that the program loaded.
  Done = 6,
  /// Only to `bufscope-target bridge`: the run's id, and 1 to start its server. Text, with a NUL
  /// after each: the token, the directory, and the arguments of `serve`.
  Bridge = 7,
  Detach = 8,  ///< End the capture, and leave the program running.

  // From the board.
  Data = 16,   ///< A position. Text: the bytes from there, or none as a sign of life.
  End = 17,    ///< The stream's length.
  Piece = 18,  ///< The offset asked for, and the file's size or 0. Text: up to kMaxPiece bytes.
};

/// All that the inspector may choose.
enum Job : std::uint8_t {
  kLevelMask = 3,  ///< 0 for the board's own choice, or else a wire::CheckLevel plus 1.
  kEmulate = 4,
  kProbe = 8,  ///< In place of the program. The stream is one frame, with a probe::Survey.
  kRefresh = 16,
  kThorough = 32,
  kKernels = 64,  ///< Stands for that level, which the mask has no room for.
};
/// Above those bits: 0 for the board's own choice, or else wire::Checks::budget plus 1.
inline constexpr unsigned kBudgetShift = 8;
/// And above that: 0 for the board's own choice, or else wire::Checks::snapshots.
inline constexpr unsigned kSnapshotsShift = 32;

struct Message {
  Type type{};
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  std::string text;
};

/// A type's byte, the text's size in 32 bits, `first`, `second`, and the text.
std::string encode(const Message& message);
inline constexpr std::size_t kHeaderBytes = 21;
/// Fills in all but the text from kHeaderBytes bytes, and gives the text's size.
std::size_t decodeHeader(const char* header, Message& message);

/// The most text in a message: before the handshake, to the board, and from it.
inline constexpr std::size_t kMaxGreeting = 1024;
inline constexpr std::size_t kMaxRequest = 8192;
inline constexpr std::size_t kMaxPiece = 1 << 20;

/// Each side speaks at least this often, and takes the link for broken after this much silence.
inline constexpr std::uint64_t kHeartbeat = wire::kSecond;
inline constexpr std::uint64_t kSilence = 10 * wire::kSecond;

/// What `bufscope-target bridge` prints, so that the desktop knows it has come to run.
inline constexpr std::string_view kBridgeReady = "BUFSCOPE-READY";

}  // namespace bufscope::link
