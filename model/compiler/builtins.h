#pragma once

#include <llvm/IR/InstrTypes.h>

#include <optional>
#include <string_view>

#include "model/kernels/facts.h"

// What the built-in functions of OpenCL C do with the pointers and images that they are given.
namespace bufscope {

/// Without its mangling. Empty unless the function is only declared.
std::string_view builtinNameOf(const llvm::CallBase& call);

struct BuiltinEffect {
  enum class Load : std::uint8_t { None, IntoResult, Used };
  enum class Store : std::uint8_t { None, Perhaps, Always };

  Load load{};
  Store store{};
  bool returnsPointer = false;
  bool isAtPointer = false;        ///< It touches the very byte that the pointer names.
  std::optional<unsigned> length;  ///< The operand that switches it off if that is 0.
  std::optional<NumberKind> pixels;
};

/// Empty for a function that is not known.
std::optional<BuiltinEffect> effectOf(const llvm::CallBase& call, unsigned operand);

}  // namespace bufscope
