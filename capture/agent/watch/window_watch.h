#pragma once

#include "capture/agent/follow/command.h"
#include "capture/wire/facts.h"

// What the host does in a map window. All need the memory lock.
namespace bufscope::agent {

/// The map call has returned its pointer.
void openWindow(Storage& storage, const WindowPtr& window);
/// The open window that an unmap of this pointer closes, which no other unmap then gets.
WindowPtr claimWindow(Storage& storage, cl_mem handle, std::uintptr_t pointer);
/// Before the unmap is forwarded, and after it has been accepted.
void lookAtClosingWindow(Storage& storage, Window& window);
void retireWindow(Storage& storage, const WindowPtr& window);

/// Takes its fingerprint, if it is ready and has none.
void settleWindow(Storage& storage, Window& window);
/// Tells of a change, if it is a window for reading.
void lookAtReadWindow(Storage& storage, Window& window);

wire::Fact factOn(const Storage& storage, const Window& window, wire::FactKind kind,
                  const Fingerprint::Difference& difference);
wire::Fact factOn(const Storage& storage, const Window& window, wire::FactKind kind,
                  const Touch& touch, std::uint64_t flags = 0);

}  // namespace bufscope::agent
