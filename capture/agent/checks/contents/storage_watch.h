#pragma once

#include "capture/agent/memory/command.h"

// Checksums a storage's host memory while only the host can change it, and compares before
// anything else may. All need the memory lock.
namespace bufscope::agent {

/// Before the command is forwarded.
void watchUse(const Command& command, const Use& use, Range disturbed);
/// A transfer is about to read or write host memory, which may be a storage's.
void noteHostSide(const Command& transfer);

/// Takes those that have become possible.
void takeChecksums(Storage& storage, bool early);
/// In its place, when the driver may not be as done as it says.
void leaveUnsettled(Storage& storage);
void lookAtRetired(Storage& storage, bool early);

}  // namespace bufscope::agent
