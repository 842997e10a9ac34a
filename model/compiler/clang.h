#pragma once

#include <llvm/IR/Module.h>

#include <memory>

#include "model/kernels/build_input.h"

namespace bufscope {

/// What Clang calls a program's own text.
inline constexpr const char* kProgramFile = ".bufscope/program.cl";

enum class Addresses { OfDevice, Always64Bit };

struct CompiledProgram {
  std::unique_ptr<llvm::Module> module;
  wire::UnknownCode failure{};  ///< If there is none.
};

/// Compiles and links the units, unoptimised, with files in the working directory. Clang sees the
/// units' files, its own two headers, and nothing else of this machine.
CompiledProgram compileProgram(const std::vector<BuildUnit>& units, llvm::LLVMContext& context,
                               Addresses addresses);

}  // namespace bufscope
