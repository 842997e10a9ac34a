#pragma once

#include <optional>

#include "capture/agent/guard/guards.h"

// The pages whose protection is not the program's own.
namespace bufscope::agent::guard {

std::uintptr_t pageSize();
Range pagesInside(Range range);
Range pagesMeeting(Range range);

// The rest needs the lock.

enum class Protected {
  AsAsked,
  Less,   ///< Some pages allow more than was asked.
  Stuck,  ///< Some allow less.
};
Protected protectPages(Range pages, Allowed allowed);
void restoreAllPages();

/// The program's own protection of a page, if a guard has changed it.
std::optional<int> protectionUnderGuard(std::uintptr_t address);
/// Counts changes of protection, any of which may have come between a fault and its handler.
std::uint64_t protectionChanges();

}  // namespace bufscope::agent::guard
