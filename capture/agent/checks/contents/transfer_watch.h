#pragma once

#include "capture/agent/memory/command.h"

// The host's side of transfers and maps, from their enqueue until they are known complete.
// All need the memory lock.
namespace bufscope::agent {

void watchHostSide(Command& transfer);
/// For a map that does not block, once its pointer is known.
void watchHostSideOfMap(Command& map);
bool isHostSideWatched(const Command& command);

/// Tells of a change, and compares no more. True if there was one.
bool lookAtHostSide(Command& command);
void forgetHostSide(Command& command);
/// Something other than the host is about to change that memory.
void lookAtHostSidesAt(Range range);

}  // namespace bufscope::agent
