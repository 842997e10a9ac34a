#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace bufscope {

/// Nanoseconds since the capture began, on the clock of the machine that ran the program.
using Time = std::int64_t;
/// The end of something that has not ended.
inline constexpr Time kOpenEnd = std::numeric_limits<Time>::max();

// Ids count from 1 within a session; the value-initialised id means "none".
enum class BufferId : std::uint32_t {};
enum class CallId : std::uint64_t {};
enum class DeviceId : std::uint32_t {};
enum class FindingId : std::uint32_t {};
enum class LabelId : std::uint32_t {};
enum class ProcessId : std::uint32_t {};
enum class QueueId : std::uint32_t {};
enum class StackId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};

/// The number behind an id or another enumeration.
template <typename Enum>
constexpr auto number(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

}  // namespace bufscope
