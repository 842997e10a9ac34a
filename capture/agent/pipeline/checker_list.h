#pragma once

namespace bufscope::agent {

/// Makes the checkers that were asked for, the first time. That is when the agent is loaded, or at
/// a call that comes even earlier: the program may change its environment.
void startCheckers();

}  // namespace bufscope::agent
