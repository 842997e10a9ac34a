#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "capture/agent/base/locks.h"
#include "capture/agent/driver/contexts.h"

namespace bufscope::agent {

struct QueueTraits {
  /// Whether the agent can hold a command back, and let it go from a callback.
  bool takesGates() const { return version >= 110 && !runsInWaits; }

  bool profiled = false;
  bool mayPause = false;  ///< Profiling is the agent's alone, and it may turn that off for a while.
  bool isPaused = false;
  bool timesEveryCommand = false;
  bool outOfOrder = false;
  // As in DeviceFacts.
  bool finishMayReturnEarly = false;
  bool runsInWaits = false;
  int version = 0;
  cl_context context = nullptr;  ///< Null for a queue that the agent did not see made.
};

struct QueueFacts {
  DeviceFacts device;
  QueueTraits traits;
  bool forced = false;
  std::vector<cl_queue_properties>
      given;  ///< With its closing zero. Empty if the program gave none.
  std::uint32_t programsCount = 1;
  std::optional<bool> driverWithholdsTimes;
};

/// An entry outlives its queue, whose events may still be asked about, until the address is reused.
struct Queues : std::unordered_map<cl_command_queue, QueueFacts> {};

struct CommandBuffers : std::unordered_map<std::uint64_t, cl_command_queue> {};

/// Runs `visit` on the queue's entry under the lock, or gives a default if it has none.
template <typename Visit>
auto withQueue(cl_command_queue queue, Visit visit) {
  const TableLock lock;
  const auto found = immortal<Queues>().find(queue);
  using Result = decltype(visit(found->second));
  return found != immortal<Queues>().end() ? visit(found->second) : Result();
}

QueueTraits traitsOf(cl_command_queue queue);

cl_command_queue queueOfCommandBuffer(std::uint64_t commandBuffer);
/// See wire::Shape::CommandProperties.
bool commandsTakeProperties(std::uint64_t commandBuffer);

}  // namespace bufscope::agent
