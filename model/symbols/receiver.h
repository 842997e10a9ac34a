#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/symbols/source_tokens.h"

namespace bufscope {

/// Where the value of a call goes.
struct Receiver {
  std::string name;       ///< Empty if no variable can be told to receive it.
  bool returned = false;  ///< The function around the call returns it.
  /// The position of the parameter through which that function stores it for its caller.
  std::optional<std::size_t> outParameter;
};

/// `open` is the bracket that starts the call's arguments.
Receiver receiverOf(const SourceTokens& tokens, int open);

/// Whether the bracket at `open` starts the arguments of a call or of a constructor.
bool isCall(const SourceTokens& tokens, int open);

/// The type's last word in `Type name(...)` if `name` is such a declarator, or else kNoToken.
int declaredType(const SourceTokens& tokens, int name);

/// Whether `name` is one of the classes with which the C++ bindings hold a memory object.
bool isMemoryClass(std::string_view name);

}  // namespace bufscope
