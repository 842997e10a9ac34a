#pragma once

#include "capture/agent/follow/command.h"

// The host's side of transfers and maps, from their enqueue until they are known complete.
// All need the memory lock.
namespace bufscope::agent {

void beginHostSide(Command& transfer);
/// For a map that does not block, once its pointer is known.
void beginHostSideOfMap(Command& map);
/// Tells of a change, and compares no more. True if there was one.
bool lookAtHostSide(Command& command);
void forgetHostSide(Command& command);
/// From now on, what happens to that memory is not the host's fault. With `counts`, a watch that
/// ends so is compared first, and counted as unjudged.
void loosenHostSide(Command& transfer, bool counts = false);
void endHostSide(Command& command);

/// Something other than the host is about to change that memory.
void lookAtHostSidesAt(Range range);
std::vector<Command*> transfersAt(Range range);
/// Whether a command in flight writes any of it.
bool isIncoming(Range range);
void addIncoming(Range within, std::vector<Range>& ranges);

}  // namespace bufscope::agent
