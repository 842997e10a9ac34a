// Counts the commands in flight on each storage. All need the memory lock.
#pragma once

#include "capture/agent/memory/command.h"

namespace bufscope::agent {

/// Before the command is forwarded, and once it is known complete or was refused.
void beginUse(const Command& command, Use& use);
void endUse(const Use& use);

}  // namespace bufscope::agent
