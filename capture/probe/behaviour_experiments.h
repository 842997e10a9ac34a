#pragma once

#include "capture/probe/bench.h"

namespace bufscope::probe {

/// What the driver refuses, or leaves in doubt, stays Unknown.
wire::Behaviour findBehaviour(const Bench& bench);

}  // namespace bufscope::probe
