#pragma once

#include <llvm/IR/Function.h>

namespace bufscope::simulator {

/// Leaves the kernel as its module's only function, in terms that Oclgrind knows. It makes the
/// accesses that its source does: none is moved, widened or dropped. Throws std::runtime_error.
void lowerKernel(llvm::Function& kernel);

}  // namespace bufscope::simulator
