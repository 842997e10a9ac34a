#pragma once

#include <cstdint>
#include <ctime>

namespace bufscope::wire {

inline constexpr std::uint64_t kMillisecond = 1'000'000;
inline constexpr std::uint64_t kSecond = 1000 * kMillisecond;

/// 0 if that clock is gone, as a thread's is after its end.
inline std::uint64_t timeOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * kSecond + time.tv_nsec;
}

/// The clock of every record.
inline std::uint64_t now() { return timeOn(CLOCK_MONOTONIC); }

}  // namespace bufscope::wire
