#pragma once

#include "model/data/ids.h"

namespace bufscope {

inline constexpr Time kMs = 1'000'000;

}  // namespace bufscope
