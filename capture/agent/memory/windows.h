// The windows that maps have opened. All need the memory lock.
#pragma once

#include "capture/agent/guard/guards.h"
#include "capture/agent/memory/storage.h"
#include "capture/wire/facts.h"

namespace bufscope::agent {

/// The map call has returned its pointer.
void openWindow(Storage& storage, const WindowPtr& window);
/// The open window that an unmap of this pointer closes, which no other unmap then gets.
WindowPtr claimWindow(Storage& storage, cl_mem handle, std::uintptr_t pointer);
/// The unmap has been accepted.
void retireWindow(Storage& storage, const WindowPtr& window);
void forgetRetiredAt(Storage& storage, Range range);

wire::Fact factAt(const Storage& storage, const Window& window, wire::FactKind kind,
                  Range addresses);
wire::Fact factAt(const Storage& storage, const Window& window, wire::FactKind kind,
                  const Touch& touch, std::uint64_t flags = 0);

}  // namespace bufscope::agent
