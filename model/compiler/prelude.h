#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/kernels/build_input.h"

namespace bufscope {

/// What stands in for a driver's options and macros. No word of the capture's reaches the
/// compiler's command line, except as the name of a folder in its virtual file system.
struct Prelude {
  std::string text;  ///< Comes before the source.
  std::vector<std::string> options;
  bool choosesVersion = false;
  bool has32BitAddresses = false;
};

/// Empty if it has an option that may change what the source means, and that is not passed on.
std::optional<Prelude> preludeFor(const BuildUnit& unit);

}  // namespace bufscope
