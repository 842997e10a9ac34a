#pragma once

#include <functional>
#include <string>

#include "model/data/stack.h"

namespace bufscope {

/// Gives up to 12 lines on either side of a frame's line, or no lines if they are unavailable.
using ExcerptSource = std::function<Excerpt(const Frame&)>;

/// The variable that receives the buffer created at `stack`, such as `frame`, `ctx->in[i]` or
/// `pool[]`. A helper that hands the buffer back is followed to its caller. Empty when in doubt.
std::string variableName(const Stack& stack, const ExcerptSource& excerptOf);

}  // namespace bufscope
