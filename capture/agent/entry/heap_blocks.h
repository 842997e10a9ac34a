// Where the blocks of glibc's heap begin and end. No lock: a block's entry is its own.
#pragma once

#include <cstddef>

#include "capture/agent/base/range.h"

namespace bufscope::agent {

void noteBlock(const void* block, std::size_t size);
/// Before it is freed. Gives its size, or 0 if it was not known.
std::size_t forgetBlock(const void* block);
/// The block that holds the first byte of `range`, if that block ends within `range`.
Range blockEndingIn(Range range);

}  // namespace bufscope::agent
