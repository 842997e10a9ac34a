#pragma once

#include "capture/probe/bench.h"
#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// Fills in what a queue with profiling gives and costs. Throws as a step on the bench does.
void findProfilingBehaviour(const Bench& bench, wire::Behaviour& behaviour);

}  // namespace bufscope::probe
