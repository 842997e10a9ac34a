#pragma once

namespace bufscope::agent::guard {

/// For a thread that has started with SIGSEGV blocked: blocks the stand-in instead.
void unblockFaults();

}  // namespace bufscope::agent::guard
