#pragma once

#include <cstdint>

#include "capture/agent/opencl.h"

namespace bufscope::agent {

struct QueueTraits {
  /// Whether the agent can hold a command back, and let it go from a callback.
  bool takesGates() const { return version >= 110 && !runsInWaits; }

  bool profiled = false;
  bool outOfOrder = false;
  // As in DeviceFacts.
  bool finishMayReturnEarly = false;
  bool runsInWaits = false;
  int version = 0;
  cl_context context = nullptr;  ///< Null for a queue that the agent did not see made.
};

QueueTraits traitsOf(cl_command_queue queue);

cl_command_queue queueOfCommandBuffer(std::uint64_t commandBuffer);
/// See wire::Shape::CommandProperties.
bool commandsTakeProperties(std::uint64_t commandBuffer);

}  // namespace bufscope::agent
