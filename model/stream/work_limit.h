#pragma once

#include <chrono>
#include <cstdint>

namespace bufscope {

/// Refuses a file whose analysis takes far longer than its size warrants. It counts the processor
/// time of the thread that made it, so a busy machine is no reason.
class WorkLimit {
 public:
  static constexpr const char* kOverride = "BUFSCOPE_NO_TIME_LIMIT";

  /// Real captures take a few seconds for each MiB.
  explicit WorkLimit(std::chrono::nanoseconds free = std::chrono::seconds(5),
                     std::chrono::nanoseconds perMiB = std::chrono::seconds(30));

  void addBytes(std::uint64_t packed) { packed_ += packed; }
  /// Throws Error past the limit. `excused` is time that the stream is not to blame for.
  void check(std::chrono::nanoseconds excused);

 private:
  std::chrono::nanoseconds free_;
  std::chrono::nanoseconds perMiB_;
  std::chrono::nanoseconds start_;
  std::chrono::nanoseconds lastLook_{};
  std::uint64_t packed_ = 0;
  bool isOff_;
};

}  // namespace bufscope
