#pragma once

#include "capture/agent/base/opencl.h"
#include "capture/agent/base/range.h"

// Host memory that kernels reach with no memory object, so that a change in it may be theirs, and
// a read into it must land when the driver makes it. All need the memory lock.
namespace bufscope::agent {

struct Command;

void addSharedMemory(Range range);
void removeSharedMemory(std::uintptr_t start);
/// A kernel has been given this pointer.
void shareWithKernels(std::uintptr_t pointer);
/// From now on, commands may reach any host memory.
void shareAllWithKernels();
/// The same while this one is in flight.
void beginReachingAll(Command& command);
void endReachingAll(Command& command);

/// Empty if the address is in none.
Range sharedAllocationAt(std::uintptr_t address);
bool isSharedAllocation(Range range);
bool isSharedWithKernels(Range range);

cl_mem handleForSvm(std::uintptr_t start);
/// The handle of the view of the coarse-grained SVM around `address`, or null.
cl_mem svmAt(std::uintptr_t address);

}  // namespace bufscope::agent
