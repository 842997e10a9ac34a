#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "model/data/stack.h"

namespace bufscope {

/// Gives up to 12 lines on either side of a frame's line, or no lines if they are unavailable.
using ExcerptSource = std::function<Excerpt(const Frame&)>;

/// A frame that a new object reaches on its way out of the helpers that made it.
struct EscapeStep {
  std::size_t frame = 0;
  /// The variable that takes it there, such as `frame`, `ctx->in[i]` or `pool[]`. Empty in doubt.
  std::string name;
  /// Set if what comes to this frame is an object around it, which has it under this name.
  std::string member;
  std::string type;          ///< That object's class, or else the function that filled it.
  bool isNewObject = false;  ///< That object was made by this call, and not only changed.
};

/// How the innermost call gives its object.
enum class Given { AsResult, InLastArgument };

/// From the stack's user frame outward, for as long as each function hands the object back.
std::vector<EscapeStep> escapeStepsOf(const Stack& stack, const ExcerptSource& excerptOf,
                                      Given given = Given::AsResult);

/// The call in which a library creates an object on its own, as the user's line has it:
/// `cv::resize()` or `cv2.UMat(image)`. Empty if there is none, or in doubt.
std::string libraryCallOf(const Stack& stack, const ExcerptSource& excerptOf);

}  // namespace bufscope
