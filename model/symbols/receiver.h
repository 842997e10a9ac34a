#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "model/symbols/source_tokens.h"

namespace bufscope {

/// Where the value of a call goes.
struct Receiver {
  bool leavesFunction() const { return returned || outParameter || inThis; }

  std::string name;       ///< Empty if no variable can be told to receive it.
  bool returned = false;  ///< The function around the call returns it.
  /// The position of the parameter through which that function stores it for its caller.
  std::optional<std::size_t> outParameter;
  bool inThis = false;  ///< It stays in the object that the function was called on, if any.
  /// Set if what goes to the caller is an object around the value, which has it under this name.
  std::string member;
};

/// `open` is the bracket that starts the call's arguments.
Receiver receiverOf(const SourceTokens& tokens, int open);

/// For a value that is put into the variable, element or field at `path`.
Receiver receiverAt(const SourceTokens& tokens, TokenRange path);

/// Whether `name` is one of the classes with which the C++ bindings hold a memory object.
bool isMemoryClass(std::string_view name);

}  // namespace bufscope
