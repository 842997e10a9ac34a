// The mapped regions that maps have opened. All need the memory lock.
#pragma once

#include "capture/agent/guard/guards.h"
#include "capture/agent/memory/storage.h"
#include "capture/wire/facts.h"

namespace bufscope::agent {

/// The map call has returned its pointer.
void addMappedRegion(Storage& storage, const MappedRegionPtr& mappedRegion);
/// The open mapped region that an unmap of this pointer closes, which no other unmap then gets.
MappedRegionPtr claimMappedRegion(Storage& storage, cl_mem handle, std::uintptr_t pointer);
/// The unmap has been accepted.
void retireMappedRegion(Storage& storage, const MappedRegionPtr& mappedRegion);
void forgetRetiredAt(Storage& storage, Range range);

wire::Fact factAt(const Storage& storage, const MappedRegion& mappedRegion, wire::FactKind kind,
                  Range addresses);
wire::Fact factAt(const Storage& storage, const MappedRegion& mappedRegion, wire::FactKind kind,
                  const Touch& touch, std::uint64_t flags = 0);

}  // namespace bufscope::agent
