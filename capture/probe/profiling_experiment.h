#pragma once

#include "capture/probe/bench.h"
#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// Fills in what a queue with profiling gives and costs. Throws as a step on the bench does.
void findProfilingHabits(const Bench& bench, wire::Habits& habits);

}  // namespace bufscope::probe
