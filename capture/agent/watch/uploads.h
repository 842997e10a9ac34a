#pragma once

#include "capture/agent/follow/command.h"

namespace bufscope::agent {

/// If the command is an upload, tells whether it sends what the last one to that place did, as far
/// as the budget allows. Before its uses have begun. Needs the memory lock.
void compareUpload(const Command& command);

}  // namespace bufscope::agent
