// The host's side of transfers, from their enqueue until they are known complete.
// All need the memory lock.
#pragma once

#include <vector>

#include "capture/agent/memory/command.h"

namespace bufscope::agent {

void beginHostSide(Command& transfer);
/// From now on, what happens to that memory is not the host's fault. With `counts`, a watch that
/// ends so is compared first, and counted as unjudged.
void loosenHostSide(Command& transfer, bool counts = false);
void endHostSide(Command& command);
/// Notes that its host side is gone, if that was local to a function which has returned.
void checkFrame(Command& transfer);

std::vector<Command*> transfersAt(Range range);
/// Whether a command in flight writes any of it.
bool isIncoming(Range range);
void addIncoming(Range within, std::vector<Range>& ranges);
/// The watched storages whose array the transfer touches outside any mapped region that allows it.
std::vector<StoragePtr> arraysTouchedBy(const Command& transfer);

}  // namespace bufscope::agent
