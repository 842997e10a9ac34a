#pragma once

#include "capture/agent/hashing/fingerprint.h"
#include "capture/agent/memory/storage.h"
#include "capture/wire/facts.h"

// What the host does in a map window. All need the memory lock.
namespace bufscope::agent {

void lookAtOverlaps(Storage& storage, Window& opened);
/// Before the unmap is forwarded.
void lookAtClosingWindow(Storage& storage, Window& window);

/// Takes its fingerprint, if it is ready and has none.
void settleWindow(Storage& storage, Window& window, std::uint64_t began);
/// The array need not be hashed again where the window over it has just been.
void passOnHashes(const Storage& storage, const Window& unmapped);
/// Tells of a change, if it is a window for reading.
void lookAtReadWindow(Storage& storage, Window& window);

wire::Fact factOn(const Storage& storage, const Window& window, wire::FactKind kind,
                  const Fingerprint::Difference& difference);

}  // namespace bufscope::agent
