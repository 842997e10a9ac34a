#include "capture/agent/driver/queues.h"

namespace bufscope::agent {

QueueTraits traitsOf(cl_command_queue queue) {
  return withQueue(queue, [](const QueueFacts& facts) { return facts.traits; });
}

cl_command_queue queueOfCommandBuffer(std::uint64_t commandBuffer) {
  const TableLock lock;
  const auto found = immortal<CommandBuffers>().find(commandBuffer);
  return found != immortal<CommandBuffers>().end() ? found->second : nullptr;
}

bool commandsTakeProperties(std::uint64_t commandBuffer) {
  return withQueue(queueOfCommandBuffer(commandBuffer),
                   [](const QueueFacts& facts) { return facts.device.commandsTakeProperties; });
}

}  // namespace bufscope::agent
