#pragma once

#include <llvm/IR/Function.h>

#include "model/kernels/facts.h"

namespace bufscope {

/// Their names, types and layouts, from its metadata and any debug information.
std::vector<ParameterFacts> parametersOf(const llvm::Function& kernel);

}  // namespace bufscope
