#pragma once

#include <cstdint>
#include <optional>

#include "model/data/ids.h"

namespace bufscope {

struct Interval {
  Time start = 0;
  Time end = 0;
};

/// Puts a device's timestamps on the host's clock. Drivers give wall-clock, monotonic or
/// meaningless ones, so the offset is learnt from what must be true: a command is queued during its
/// enqueue call, and ends before the host sees it finished.
class DeviceClock {
 public:
  struct Reading {
    std::uint64_t queued = 0;
    std::uint64_t delay = 0;
    std::uint64_t duration = 0;
    Interval enqueueCall;
    Time seenFinished = 0;
  };

  /// Empty if no offset could make the reading true.
  std::optional<Interval> toHost(const Reading& reading);

 private:
  std::optional<std::uint64_t> offset_;  ///< Added modulo 2^64.
};

}  // namespace bufscope
