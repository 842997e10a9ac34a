#pragma once

#include <cstdint>
#include <ctime>

namespace bufscope::wire {

inline constexpr std::uint64_t kMillisecond = 1'000'000;
inline constexpr std::uint64_t kSecond = 1000 * kMillisecond;

/// The clock of every record.
inline std::uint64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * kSecond + time.tv_nsec;
}

}  // namespace bufscope::wire
