#pragma once

#include "capture/agent/hashing/checksum.h"
#include "capture/agent/memory/storage.h"
#include "capture/wire/facts.h"

// What the host does in a mapped region. All need the memory lock.
namespace bufscope::agent {

void lookAtOverlaps(Storage& storage, MappedRegion& opened);
/// Before the unmap is forwarded.
void lookAtClosingMappedRegion(Storage& storage, MappedRegion& mappedRegion);

/// Takes its checksum, if it is ready and has none.
void settleMappedRegion(Storage& storage, MappedRegion& mappedRegion, std::uint64_t began);
/// The array need not be hashed again where the mapped region over it has just been.
void passOnHashes(const Storage& storage, const MappedRegion& unmapped);
/// Tells of a change, if it is a mapped region for reading.
void lookAtReadMappedRegion(Storage& storage, MappedRegion& mappedRegion);

wire::Fact factOn(const Storage& storage, const MappedRegion& mappedRegion, wire::FactKind kind,
                  const Checksum::Difference& difference);

}  // namespace bufscope::agent
