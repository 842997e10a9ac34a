#pragma once

#include "model/track/objects.h"

namespace bufscope {

/// Fills in a new memory object's kind, size, flags and layout. Its owner is set already.
void describeMemory(Memory& memory, const Call& creation, const wire::Record& outputs);

/// The value of `key` in the property list of a call.
std::optional<std::uint64_t> propertyOf(const wire::Record& inputs, std::uint64_t key);

}  // namespace bufscope
