#pragma once

#include "capture/wire/operands.h"

namespace bufscope {

/// Bytes of a memory object.
using Region = wire::Box;

/// Whether they share a byte. Two huge ones are taken to share none.
bool overlap(const Region& first, const Region& second);

}  // namespace bufscope
