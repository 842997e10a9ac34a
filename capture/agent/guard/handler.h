#pragma once

namespace bufscope::agent::guard {

/// Needs the lock. Takes SIGSEGV over, if that is not done yet. The program's own action gets all
/// that is no guard's doing.
void installHandler();
/// Says that this process has its memory to itself, as the child of a vfork has not.
void noteOwnProcess();

}  // namespace bufscope::agent::guard
