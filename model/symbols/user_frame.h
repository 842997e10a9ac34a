#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/data/stack.h"

namespace bufscope {

/// The innermost frame of the user's own code, or 0 if there is none. `frames` is innermost first.
std::size_t findUserFrame(std::span<const Frame> frames);

/// That frame and its callers in the user's code, innermost first, as indices into `frames`. A line
/// that recursion repeats comes once.
std::vector<std::size_t> findUserPath(std::span<const Frame> frames);

/// Whether the frame only passes a call along: the agent, loader, driver, a binding or the runtime.
bool isWrapperFrame(const Frame& frame);

bool isPyOpenClFrame(const Frame& frame);

/// The function of an installed library that the user's line has called, if that library and not
/// a mere binding makes the OpenCL call. Null otherwise.
const Frame* libraryFrameOf(const Stack& stack);

/// Whether the frame has no line, and is in code that the user could build with -g to get one.
bool wantsDebugInfo(const Frame& frame);

}  // namespace bufscope
