#pragma once

#include "capture/probe/answer.h"
#include "capture/probe/bench.h"

namespace bufscope::probe {

/// Finds what lies behind the configuration's map pointer, by keeping it past the unmap as a faulty
/// program would. Throws std::runtime_error if the driver refuses a step.
Answer runAliasExperiment(const Bench& bench, const MemoryConfig& config);

}  // namespace bufscope::probe
