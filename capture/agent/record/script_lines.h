#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "capture/agent/record/python_frames.h"

namespace bufscope::agent {

/// The calling thread's Python frames as ids of ScriptLine records, which it writes if they are
/// new.
class ScriptLines {
 public:
  /// `interpreter` may be null.
  ScriptLines(Interpreter* interpreter, bool interrupted);

  std::span<const std::uint32_t> ids() const { return {ids_.data(), count_}; }

 private:
  std::size_t count_ = 0;
  std::array<std::uint32_t, kMaxPythonFrames> ids_;
};

}  // namespace bufscope::agent
