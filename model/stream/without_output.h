#pragma once

#include <functional>
#include <string>

namespace bufscope {

/// The frame as if the program's output had not been taken. `onOutput` may be empty, and is given
/// each piece, with 1 for stdout and 2 for stderr. A damaged frame gives an empty one, which is
/// damaged too.
std::string withoutOutput(std::string frame,
                          const std::function<void(int, std::string_view)>& onOutput);

}  // namespace bufscope
