#pragma once

#include "app/options/invocation.h"

namespace bufscope {

/// A message, if a file to be written is also one that is read, or is to be written twice.
std::optional<std::string> findFileClash(const Invocation& invocation);

}  // namespace bufscope
