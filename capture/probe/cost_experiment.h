#pragma once

#include "capture/probe/answer.h"
#include "capture/probe/bench.h"

namespace bufscope::probe {

/// Times maps and unmaps of the configuration and of a small twin, and gives `answer` the
/// difference for each MiB. Throws std::runtime_error if the driver refuses a step.
void runCostExperiment(const Bench& bench, const MemoryConfig& config, Answer& answer);

/// Nanoseconds for each MiB, timed in the same way.
std::uint64_t memcpyCost();

}  // namespace bufscope::probe
