#pragma once

#include <array>

#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// What the experiments on one configuration have shown. The worker sends it as it lies in memory.
struct Answer {
  wire::MapMemory memory = wire::MapMemory::Unknown;
  std::uint8_t neededEviction = 0;
  wire::Sharing sharing = wire::Sharing::Unknown;
  wire::Observed pointerStays = wire::Observed::Unknown;
  // Nanoseconds for each MiB.
  std::optional<std::uint64_t> mapCost;
  std::optional<std::uint64_t> unmapCost;
  std::array<char, 512> driverSays{};
  bool isOffered = true;

  std::optional<std::uint64_t> memcpyCost;  ///< In the first answer, which is of no configuration.
  wire::Behaviour behaviour;                ///< In the last, likewise.
};

}  // namespace bufscope::probe
