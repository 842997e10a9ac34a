#pragma once

#include <llvm/IR/Module.h>

#include "model/kernels/facts.h"

namespace bufscope {

/// Changes the program on the way.
std::vector<KernelFacts> readKernels(llvm::Module& program);

}  // namespace bufscope
