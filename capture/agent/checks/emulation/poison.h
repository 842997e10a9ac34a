#pragma once

#include "capture/agent/memory/creation.h"

namespace bufscope::agent {

/// Forwards a call that would leave the new object's contents undefined, and has it filled with
/// poison: a board does not zero its memory. Does nothing for any other call.
void createPoisoned(Creation& creation);

}  // namespace bufscope::agent
