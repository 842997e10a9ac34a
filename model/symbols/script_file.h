#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/symbols/symbol_options.h"

namespace bufscope {

struct ScriptText {
  std::vector<std::string> lines;  ///< Empty unless the very file was found.
  bool differs = false;            ///< It was not, but another has its name.
};

/// The script that had that path and digest where the program ran. `mapped` is where the options
/// say that it lies here.
ScriptText findScript(const std::string& path, const std::string& mapped, std::uint64_t digest,
                      const SymbolOptions& options);

}  // namespace bufscope
