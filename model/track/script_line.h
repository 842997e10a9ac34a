#pragma once

#include <cstdint>
#include <optional>

#include "capture/wire/record.h"
#include "model/data/stack.h"

namespace bufscope {

/// A place in a Python program, as the agent has recorded it.
struct ScriptLine {
  Frame frame;                          ///< With the path on the machine that ran it.
  std::optional<std::uint64_t> digest;  ///< Of the file, if it has one.
  bool hasChanged = false;              ///< The file was saved while the program ran.
};

ScriptLine readScriptLine(const wire::Record& record);

}  // namespace bufscope
