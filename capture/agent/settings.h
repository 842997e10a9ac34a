#pragma once

#include "capture/wire/checks.h"

namespace bufscope::agent {

/// What was asked for. Read once, when the agent is loaded: the program may change its environment.
const wire::Checks& checks();

inline bool checksContents() { return checks().level >= wire::CheckLevel::Contents; }
inline bool checksAccess() { return checks().level == wire::CheckLevel::Access; }
inline bool emulates() { return checks().emulated; }

}  // namespace bufscope::agent
