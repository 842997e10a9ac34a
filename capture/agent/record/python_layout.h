#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "capture/agent/record/python_positions.h"

namespace bufscope::agent {

/// Where one build of CPython keeps what a stack is made of, in bytes from each object's start.
struct PythonLayout {
  LineTableFormat lineTableFormat{};
  /// Before 3.11, a frame has a number for its instruction, and no owner.
  bool hasFrameObjects() const { return lineTableFormat != LineTableFormat::Locations; }

  struct {
    std::size_t type = 0;
    std::size_t size = 0;
    std::size_t typeName = 0;
    std::size_t typeSize = 0;  ///< For code, that is where the instructions start.
    std::size_t bytes = 0;
  } object;
  struct {
    std::size_t length = 0;
    std::size_t state = 0;
    unsigned kindShift = 0;  ///< Three bits of kind, then "compact" and "ascii".
    std::size_t ascii = 0;
    std::size_t compact = 0;  ///< Any other string has a pointer to its characters here.
  } string;
  struct {
    std::size_t frame = 0;
    std::optional<std::size_t> thenFrame;  ///< If that leads to a record on the C stack first.
  } thread;
  struct {
    std::size_t previous = 0;
    std::size_t code = 0;
    std::size_t instruction = 0;
    std::size_t owner = 0;
    std::optional<std::size_t> copyIndex;  ///< If threads run their own copies of the code.
  } frame;
  struct {
    std::size_t firstLine = 0;
    std::size_t file = 0;
    std::size_t name = 0;
    std::size_t lineTable = 0;
    // These two count back from the instructions.
    std::size_t firstTraceable = 0;
    std::size_t copies = 0;
  } code;
};

inline constexpr int kOldestPython = 9;
inline constexpr int kNewestPython = 15;

/// Of CPython 3.`minor`, if that is known.
std::optional<PythonLayout> pythonLayoutOf(int minor, bool freeThreaded);

}  // namespace bufscope::agent
