#pragma once

#include "capture/agent/base/range.h"

namespace bufscope::agent {

/// The global or static variable at that address, by the symbol table in its module's file. Empty
/// if there is none, as in a stripped one.
Range staticObjectAt(std::uintptr_t address);

}  // namespace bufscope::agent
