#pragma once

#include "model/track/objects.h"

// Whether the host and a device share a memory object's bytes: by the probe, or else by the table.
namespace bufscope {

wire::MemoryTraits traitsOf(const Memory& root);

/// For memory with these traits, which the program need not have made. Only its `verdict` and
/// `evidence` are set.
ZeroCopy sharingOn(const Device& device, const wire::MemoryTraits& traits);
/// With its reason. `device` is the one that it is used on, if that is known.
ZeroCopy verdictOn(const Memory& memory, const Device* device, bool emulated);
/// Whether that is the last word, or the probe may still have one.
bool isVerdictFinal(const Device* device, bool emulated, bool streamIsOver);

/// Such as "CL_MEM_ALLOC_HOST_PTR": a way to allocate an object like this that the device aliases.
/// Empty if none is known.
std::string aliasedAllocation(const Device& device, const wire::MemoryTraits& traits,
                              bool measuredOnly);
/// The least alignment of address and size at which this array would be aliased, or 0.
std::uint64_t alignmentThatAliases(const Device& device, const wire::MemoryTraits& traits);

}  // namespace bufscope
