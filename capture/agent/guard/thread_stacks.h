#pragma once

namespace bufscope::agent::guard {

/// Keeps guards off the calling thread's stack until the thread ends, if its bounds are known. A
/// signal could not be delivered there. The main thread's stack is known by its mapping instead.
void exemptOwnStack();

}  // namespace bufscope::agent::guard
