// Stands in for the recorder and the page guards, and keeps what the agent gives them.
#pragma once

#include <vector>

#include "capture/agent/guard/guards.h"
#include "capture/wire/facts.h"
#include "capture/wire/limits.h"

namespace bufscope::test {

std::vector<wire::Fact> factsOf(wire::FactKind kind);
std::vector<wire::Limit> unjudged();
void forgetRecords();

/// The strictest guard on that byte.
agent::Allowed allowedAt(const void* address);
/// Tells the listener, as a fault would, if a guard forbids it.
void touch(const void* address, bool stores);

}  // namespace bufscope::test
