#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace bufscope {

/// One level of a call stack. An inlined call has a frame of its own.
struct Frame {
  std::string function;  ///< Demangled, without parameters. Empty if unknown.
  std::string file;      ///< As absolute as the debug information allows. Empty without any.
  int line = 0;
  int column = 0;
  std::string module;        ///< Path of the program or library on the machine that ran it.
  std::uint64_t offset = 0;  ///< The return address, as an address in the module's ELF file.

  bool operator==(const Frame&) const = default;
};

/// The module of a Python frame. Its offset is where the running expression ends, if it has
/// columns.
inline constexpr std::string_view kScriptModule = "python";
inline bool isScriptFrame(const Frame& frame) { return frame.module == kScriptModule; }
inline std::uint64_t expressionEnd(int line, int column) {
  return static_cast<std::uint64_t>(line) << 32 | static_cast<std::uint32_t>(column);
}

/// What tells one call in the source from another, however often the compiler has copied it.
using FrameKey = std::tuple<std::string_view, std::uint64_t, int>;
inline FrameKey keyOf(const Frame& frame) {
  return frame.file.empty() ? FrameKey(frame.module, frame.offset, 0)
                            : FrameKey(frame.file, frame.line, frame.column);
}

struct Stack {
  std::vector<Frame> frames;  ///< Innermost first.
  /// The frame of the user's own code that stands for the call: behind a helper, its caller's.
  std::size_t userFrame = 0;

  /// Null only for an empty stack.
  const Frame* location() const { return userFrame < frames.size() ? &frames[userFrame] : nullptr; }
};

/// Consecutive lines of a source file, as they were when the session was recorded.
struct Excerpt {
  int firstLine = 0;
  std::vector<std::string> lines;  ///< Empty if the file could not be read.
  bool newerThanProgram = false;   ///< The file was saved after the build, so lines may be off.
};

}  // namespace bufscope
