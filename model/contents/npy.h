#pragma once

#include <functional>

#include "model/contents/contents.h"
#include "model/contents/value_type.h"

namespace bufscope {

/// Writes NumPy's format, piece by piece. A vector or a pixel is the last axis, an image has its
/// rows, and a struct has named fields.
void writeNpy(const Contents& contents, const ValueType& type, const wire::KeptMemory& memory,
              const std::function<void(std::string_view)>& write);

}  // namespace bufscope
