#pragma once

#include "capture/agent/follow/command.h"

// What happens when a command's flight ends. All need the memory lock.
namespace bufscope::agent {

/// The program knows that they are complete, and is about to act on that. Without `forSure` the
/// driver may not be as done as it says.
void completeCommands(Commands& commands, bool forSure);
/// They were refused, or will not be followed any longer.
void abandon(const Commands& commands, wire::Limit why = wire::Limit::CommandsInFlight);

/// Enters the reads that the agent has put behind a launch, as a command of their own.
void enterReadbacks(const CommandPtr& launch, const std::vector<std::shared_ptr<Readback>>& reads);

}  // namespace bufscope::agent
