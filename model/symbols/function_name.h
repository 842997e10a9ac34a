#pragma once

#include <string>
#include <string_view>

namespace bufscope {

/// What a lambda is called, as in `main::{lambda}`.
inline constexpr std::string_view kLambdaName = "{lambda}";

/// The qualified name in a linker symbol. Leaves out the return type, parameters, ABI tags,
/// anonymous namespaces, symbol version and clone suffix.
std::string functionNameOfSymbol(std::string_view symbol);

/// `run` for `app::Stage<int>::run<float>`.
std::string_view unqualifiedName(std::string_view function);

/// `Stage` for the same, and empty for a function in no class or namespace.
std::string_view scopeName(std::string_view function);

}  // namespace bufscope
