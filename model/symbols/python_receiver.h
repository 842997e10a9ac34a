#pragma once

#include <string>
#include <string_view>

#include "model/data/stack.h"
#include "model/symbols/receiver.h"

namespace bufscope {

/// What receives an object in a script's frame, given how `callee`, the function that the frame
/// was calling, handed it back.
Receiver pythonReceiverIn(const Frame& frame, const Excerpt& excerpt, std::string_view callee,
                          const Receiver& inner);

/// The call that a script's frame was making: `cv2.UMat(image)`, or `cv2.resize()` where the
/// arguments are more than a name. Empty in doubt.
std::string pythonCallIn(const Frame& frame, const Excerpt& excerpt);

/// `run` for `Stage.run`.
std::string_view pythonFunctionName(std::string_view function);
/// What tells the class of that frame's method from others.
std::string pythonClassOf(const Frame& frame);

}  // namespace bufscope
