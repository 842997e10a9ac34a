#pragma once

#include <string>
#include <string_view>

#include "model/kernels/facts.h"
#include "model/kernels/launch.h"

// Kernels' values and sizes in words.
namespace bufscope {

/// Of "float4" and its like. Empty for a name that OpenCL C does not define.
ValueLayout layoutNamed(std::string_view type);

/// `bytes` has those of one number.
double numberAt(NumberKind kind, std::string_view bytes);
std::string numberText(NumberKind kind, std::string_view bytes);

/// "3", "(1, 2.5)", "{width = 640, gain = 1.5}", or bytes in hexadecimal where the type is unknown.
std::string valueText(const ValueLayout& layout, const ArgumentValue& value);

/// "640 × 480".
std::string extentText(const std::array<std::uint64_t, 3>& extent, std::uint32_t dimensions);

}  // namespace bufscope
