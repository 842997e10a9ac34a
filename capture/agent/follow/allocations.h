#pragma once

#include <cstdint>

#include "capture/agent/opencl.h"

// SVM and USM. Coarse-grained SVM is watched as the array of a buffer is; the host may touch the
// other kinds at any time, or never.
namespace bufscope::agent {

class Call;

// These take the memory lock.
void followAllocation(const Call& call);
/// Before a call that frees is forwarded.
void followFree(const Call& call);
void followPointerArgument(const Call& call);
void followExecInfo(const Call& call);

/// The handle of the view of the coarse-grained SVM around `address`, or null. Needs the lock.
cl_mem svmAt(std::uintptr_t address);

}  // namespace bufscope::agent
