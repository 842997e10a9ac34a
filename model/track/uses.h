#pragma once

#include <vector>

#include "model/track/object_table.h"

// Which bytes a command touches, and how, from its call's arguments.
namespace bufscope {

/// The allocation that a kernel or a command is given this pointer into. It is a freed one only if
/// the pointer cannot be the host's own.
Memory* allocationNamed(std::uint64_t pointer, const ObjectTable& objects);

/// The address of the host's side of a transfer, or the pointer of an unmap. Otherwise 0.
std::uint64_t hostAddressOf(const Call& call, const ObjectTable& objects);
/// The addresses on the host's side of a transfer whose uses and host address are known.
Region hostSideOf(const Call& call, const Command& transfer);

/// For any call that enqueues or records a command.
std::vector<Use> usesOf(const Call& call, ObjectTable& objects);

}  // namespace bufscope
