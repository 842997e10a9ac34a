// Which frames of a Python program are its user's.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "model/data/stack.h"

namespace bufscope {

/// Whether the binary is CPython's own, by its name.
bool isInterpreterModule(std::string_view path);
/// Whether the native frame is one that runs Python code, wherever the interpreter is linked in.
bool runsPythonCode(const Frame& frame);
/// For a frame in the same binary as that one: false if it shows itself to be the user's.
bool mayBeInterpreters(const Frame& frame);

/// Whether the script's frame is in an installed package, the standard library or generated code.
bool isPythonLibrary(const Frame& frame);

/// The indices of the user's frames of script, innermost first.
std::vector<std::size_t> ownScriptFrames(std::span<const Frame> frames);

}  // namespace bufscope
