#pragma once

#include "model/track/objects.h"

namespace bufscope {

/// Fills in a new memory object's kind, size, flags and layout. Its owner is set already.
void describeMemory(Memory& memory, const Call& creation, const wire::Record& outputs);

}  // namespace bufscope
