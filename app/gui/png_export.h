#pragma once

#include "app/options/invocation.h"

namespace bufscope {

/// Draws the session's timeline into the output, which is replaced only on success. Throws Error.
void exportPng(const Invocation& invocation);

}  // namespace bufscope
