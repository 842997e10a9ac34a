#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "capture/agent/record/python_interpreter.h"

namespace bufscope::agent {

inline constexpr std::size_t kMaxPythonFrames = 64;

struct PythonString {
  /// In UTF-8. Bytes of a path that Python could not decode are as they were.
  std::string encoded() const;

  std::string_view bytes;
  unsigned width = 1;  ///< Of a character.
};

/// Valid until the thread goes back to the interpreter.
struct PythonFrame {
  PythonString file;
  PythonString function;
  std::string_view lineTable;
  int firstLine = 0;
  std::size_t offset = 0;  ///< Of the instruction under way, in bytes.
};

/// The calling thread's frames, innermost first. They need no lock: only this thread changes them,
/// and each keeps its code alive.
class PythonFrames {
 public:
  /// After a signal the frames may be half made, so each pointer is checked.
  explicit PythonFrames(Interpreter& interpreter, bool interrupted = false);

  /// False after the last.
  bool next(PythonFrame& frame);

 private:
  bool canRead(const char* address, std::size_t size);
  template <typename T>
  T read(const char* object, std::size_t offset);
  const char* follow(const char* object, std::size_t offset);
  void require(const char* object, std::string_view type);
  std::string_view view(const char* start, std::intptr_t size);
  PythonString stringAt(const char* object);
  const char* innermost();
  std::intptr_t offsetIn(const char* frame, const char* code);
  bool describe(const char* address, PythonFrame& frame);

  Interpreter& interpreter_;
  const PythonLayout& layout_;
  bool interrupted_;
  bool careful_;
  bool misfit_ = false;
  const char* next_ = nullptr;
  std::size_t given_ = 0;
  std::size_t passed_ = 0;
};

/// Of what the frames say and not of where they lie, since code is freed and its address reused.
std::uint64_t hashPythonFrames(Interpreter& interpreter, std::uint64_t seed);

}  // namespace bufscope::agent
