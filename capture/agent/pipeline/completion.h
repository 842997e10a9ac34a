#pragma once

#include "capture/agent/memory/progress.h"
#include "capture/agent/memory/storage.h"

// What happens when a command's flight ends. All need the memory lock.
namespace bufscope::agent {

/// As Checker::onSettle().
void settle(Storage& storage, bool early, bool forSure = true);

/// The program knows that they are complete, and is about to act on that. Without `forSure` the
/// driver may not be as done as it says.
void completeCommands(Commands& commands, bool forSure);
/// They were refused, or will not be followed any longer.
void abandon(const Commands& commands, wire::Limit why = wire::Limit::CommandsInFlight);

}  // namespace bufscope::agent
