#pragma once

#include <cstdint>

// SVM and USM. Coarse-grained SVM is watched as the array of a buffer is; the host may touch the
// other kinds at any time, or never.
namespace bufscope::agent {

class Call;

// All take the memory lock.
void followAllocation(const Call& call);
/// Before a call that frees is forwarded.
void followFree(const Call& call);
void followPointerArgument(const Call& call);
void followExecInfo(const Call& call);

}  // namespace bufscope::agent
