#pragma once

#include "capture/agent/guard/guards.h"
#include "capture/agent/hashing/checksum.h"
#include "capture/agent/memory/command.h"

// What the host writes to an array outside any mapped region. That is no mistake yet: it may
// publish those bytes with a write from the array, or replace them in a mapped region. All need the
// memory lock.
namespace bufscope::agent {

void noteStrayChange(Storage& storage, const Checksum::Difference& difference);
void noteStrayStore(Storage& storage, const Touch& touch);
void noteTransferIntoArray(Storage& storage, const Command& transfer);

bool hasStraysAt(const Array& array, Range addresses);
/// Tells of those that the command uses, and forgets those that it replaces.
void judgeStrays(const Command& command, const Use& use);
/// At the unmap of a mapped region for writing. Only those in `unwritten` remain.
void keepStrays(Storage& storage, const MappedRegion& mappedRegion,
                std::span<const Range> unwritten);

}  // namespace bufscope::agent
