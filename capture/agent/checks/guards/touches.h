// What a touch of guarded memory means. All but judgeTouch() need the memory lock.
#pragma once

#include <memory>

#include "capture/agent/base/marked_ranges.h"
#include "capture/agent/guard/guards.h"
#include "capture/agent/memory/command.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {

/// Where the device's copy of an array may be newer.
struct DeviceWrite {
  std::uint64_t command = 0;
  bool certain = false;
  std::shared_ptr<Readback> readback;
};

/// By address.
struct DeviceWrites : MarkedRanges<DeviceWrite> {
  void add(Range range, DeviceWrite write) {
    if (!set(range, std::move(write))) noteUnjudged(wire::Limit::ChangedRanges);
  }
};

inline DeviceWrites& deviceWritesIn(const Array& array) {
  return array.attached.get<DeviceWrites>();
}

void judgeTouch(const Touch& touch);
/// The array is the source of a write, and may be older than the device's copy.
void noteLoadByTransfer(Storage& storage, const Command& transfer);
/// Judges the loads that were made before it was known what the kernel wrote.
void judgeLoads(Readback& readback);

}  // namespace bufscope::agent
