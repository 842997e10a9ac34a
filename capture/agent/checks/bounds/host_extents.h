// Where the host's memory ends, for a call that is given a pointer and a size.
#pragma once

#include <optional>

#include "capture/agent/base/rows.h"
#include "capture/wire/facts.h"

namespace bufscope::agent {

struct HostExtent {
  wire::HostMemoryKind kind{};
  Range range;
};

// Each gives what holds the first of those bytes, if it is sure not to hold the last.
/// Needs the memory lock.
std::optional<HostExtent> shortOpenClMemory(Range wanted);
/// Inside the call that has `stack`, and without that lock, since it asks the dynamic linker.
std::optional<HostExtent> shortHostMemory(const Rows& wanted, std::uint32_t stack);

}  // namespace bufscope::agent
