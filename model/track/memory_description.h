#pragma once

#include "model/track/objects.h"
#include "model/track/process.h"

namespace bufscope {

/// Fills in a new memory object's kind, size, flags and layout. Its owner is set already.
void describeMemory(Memory& memory, const Call& creation, const wire::Record& outputs,
                    const Process& process);

}  // namespace bufscope
