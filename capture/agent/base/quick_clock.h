#pragma once

#include <cstdint>

#include "capture/wire/clock.h"

namespace bufscope::agent {

/// One thread's wire::now(), for half the price: for a tenth of a millisecond after reading the
/// real clock, it counts on from there by the processor's counter. It never goes back.
class QuickClock {
 public:
#ifdef __x86_64__
  std::uint64_t now() {
    const std::uint64_t ticks = __builtin_ia32_rdtsc() - base_.ticks;
    const std::uint64_t time =
        ticks < window_ ? base_.time + (ticks * rate_ >> 32) : readRealClock();
    return latest_ = time > latest_ ? time : latest_;
  }

 private:
  struct Reading {
    std::uint64_t ticks = 0;
    std::uint64_t time = 0;
  };
  std::uint64_t readRealClock();

  Reading base_;
  Reading anchor_;            ///< From which the next rate is measured.
  std::uint64_t rate_ = 0;    ///< Nanoseconds for 2^32 ticks.
  std::uint64_t window_ = 0;  ///< In ticks.
  std::uint64_t latest_ = 0;
  bool isSteady_ = false;
#else
  static std::uint64_t now() { return wire::now(); }
#endif
};

}  // namespace bufscope::agent
