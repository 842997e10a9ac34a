#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/data/ids.h"

// Where the time went. docs/time.md gives the method.
namespace bufscope {

/// Each instant belongs to the first of these that applies.
enum class TimePart : std::uint8_t {
  Kernels,
  Copies,  ///< Transfers, and maps and unmaps of memory that the probe has seen copied.
  Cache,
  OtherCommands,  ///< Also maps and unmaps of which it is not known what they do.
  Checks,         ///< bufscope takes checksums.
  Untimed,        ///< The host waits for commands that have no device times.
  Idle,           ///< The host waits, and no command runs.
  Host,           ///< No thread waits: the program works, or sleeps.
};
inline constexpr std::size_t kTimeParts = 8;
/// As columns of a session, and with "_ns" in JSON.
inline constexpr std::array<std::string_view, kTimeParts> kTimePartNames{
    "kernels", "copies", "cache", "other_commands", "checks", "untimed", "idle", "host"};

struct TimeParts {
  Time& operator[](TimePart part) { return parts[number(part)]; }
  Time operator[](TimePart part) const { return parts[number(part)]; }

  std::array<Time, kTimeParts> parts{};
  /// Of the commands' time, that in which no thread waited. It is no part of its own.
  Time overlapped = 0;
};

struct FrameTimes {
  Time start = 0;
  Time duration = 0;
  TimeParts split;  ///< Adds up to `duration`.
};

struct FrameSummary {
  bool fromMarks = false;
  /// Otherwise, the wait whose return ends one frame and begins the next.
  std::string function;
  StackId stack{};
  std::uint64_t count = 0;
  Time duration = 0;  ///< Of all frames, as is `split`.
  Time median = 0;
  Time longest = 0;
  TimeParts split;
};

/// One blocking call, or all of those at a call site.
struct WaitTimes {
  Time own() const { return duration - earlier - unsplit; }

  std::string function;
  StackId stack{};
  std::uint64_t calls = 1;
  Time duration = 0;
  Time earlier = 0;  ///< Until the commands ahead of it had finished.
  Time unsplit = 0;  ///< In calls behind a command with no device times.
  /// The kernel or function whose commands ran longest meanwhile, and for how long.
  std::string behind;
  Time behindRan = 0;
};

struct StartUpCost {
  ProcessId process{};
  bool isBuild = false;
  std::string name;  ///< Such as "kernel 'blur'".
  StackId stack{};
  Time duration = 0;
};

}  // namespace bufscope
