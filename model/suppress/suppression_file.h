#pragma once

#include <string>
#include <vector>

#include "model/suppress/suppression.h"

namespace bufscope {

/// Reads the format that docs/ci.md describes. Throws Error, with the number of the first bad line.
std::vector<Suppression> readSuppressions(const std::string& file);

}  // namespace bufscope
