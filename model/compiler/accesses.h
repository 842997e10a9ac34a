#pragma once

#include <llvm/IR/Argument.h>

#include "model/compiler/conditions.h"

namespace bufscope {

/// Follows a pointer or an image through its kernel, and fills in the conditions of `parameter`.
/// It stays undecided if the pointer is stored, or given to a function that is not known.
void findAccesses(const llvm::Argument& argument, Conditions& conditions, Expressions& nodes,
                  ParameterFacts& parameter);

}  // namespace bufscope
