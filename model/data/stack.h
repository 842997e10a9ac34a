#pragma once

#include <cstdint>
#include <string>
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

struct Stack {
  std::vector<Frame> frames;  ///< Innermost first.
  std::size_t userFrame = 0;  ///< The innermost frame of the user's own code.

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
