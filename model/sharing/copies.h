#pragma once

#include "model/track/objects.h"

namespace bufscope {

/// What a map or an unmap has to move between the host and the device: by a copy if the two do not
/// share the memory, and by cache maintenance if they do but are not coherent.
struct HandOver {
  MemoryPtr memory;
  bool toDevice = false;
  std::uint64_t bytes = 0;
  Interval interval;
  bool timed = false;  ///< The interval is the driver's own, and not only bounds.
};
std::optional<HandOver> handOverOf(const Command& command, Interval interval, bool estimated);

struct CopyCost {
  Time time = 0;
  bool timed =
      false;  ///< Otherwise the time is estimated from the probe's, or is 0 if that has none.
};
/// On a device that copies this memory. Empty if it was too quick to have been a copy, as when the
/// driver knows the host's bytes to be current.
std::optional<CopyCost> costOfCopy(const HandOver& handOver, const Device& device);
/// By the probe's measure, or 0.
Time expectedCopyTime(const Device& device, const Memory& root, std::uint64_t bytes, bool toDevice);

}  // namespace bufscope
