#pragma once

#include "model/track/trace_events.h"

// How findings name what happens inside a kernel.
namespace bufscope {

/// "work-item 1023", or "work-item (15, 7)".
std::string itemText(const ItemAccess& access, std::uint32_t dimensions);
/// "line 3 of the kernel's source, `to[i] = 0;`".
std::string kernelLineText(const ItemAccess& access);
/// "'frame'", or "the local memory 'tile'".
std::string targetText(const TracedLaunch& launch, const AccessTarget& target);

}  // namespace bufscope
