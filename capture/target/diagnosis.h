#pragma once

#include <string>

#include "capture/target/collector.h"

namespace bufscope::target {

/// Why the agent cannot get into this program, or nothing if it can or the file does not tell.
struct Obstacle {
  std::string explanation;
  bool foreign = false;  ///< Its dynamic linker would print an error about the agent.
};
Obstacle findObstacle(const std::string& program);

/// Why the run has nothing to show. Empty if it has.
std::string explainEmptyCapture(const std::string& program, const Obstacle& obstacle,
                                const Activity& activity, int waitStatus);

/// Throws std::system_error unless it is there and may be executed.
void requireRunnable(const std::string& program);

}  // namespace bufscope::target
