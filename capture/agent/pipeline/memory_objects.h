#pragma once

#include <optional>

#include "capture/agent/base/opencl.h"
#include "capture/wire/facts.h"

// Takes memory objects through the checkers. None needs a lock.
namespace bufscope::agent {

class Call;

/// Forwards a call that creates one. If the driver got a private copy of the array,
/// gives that copy, to be told once the call has ended.
std::optional<wire::Fact> createAndFollow(Call& call);
/// The program has let go of its last reference, and is about to tell the driver.
void followRelease(Call& call, cl_mem memory);
void followDestruction(cl_mem memory);
/// Turns the driver's answer for CL_MEM_HOST_PTR into the program's own pointer.
void* programsPointer(cl_mem memory, void* drivers);
/// Likewise for CL_MEM_FLAGS.
cl_mem_flags programsFlags(cl_mem memory, cl_mem_flags drivers);

}  // namespace bufscope::agent
