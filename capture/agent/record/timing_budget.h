#pragma once

#include <array>
#include <cstdint>

namespace bufscope::agent {

/// Which commands get device times: all while they are few enough to be cheap, and else a sample at
/// each call site.
class TimingBudget {
 public:
  static constexpr std::uint64_t kMostAtOnce = 4096;
  static constexpr std::uint64_t kMostPerSecond = 10'000;
  static constexpr std::uint64_t kSamplePeriod = 20'000'000;

  /// For each command, with the time in nanoseconds.
  bool times(std::uint32_t stack, std::uint64_t now);

 private:
  bool samples(std::uint32_t stack, std::uint64_t now);

  std::uint64_t spentUntil_ = 0;  ///< When the commands that were timed will have been paid for.
  bool isSampling_ = false;
  std::uint64_t stretchBegan_ = 0;
  std::uint64_t commandsInStretch_ = 0;
  std::uint64_t samplesInStretch_ = 0;
  std::array<std::uint64_t, 4096> lastSamples_{};  ///< By stack, whose ids count up.
};

}  // namespace bufscope::agent
