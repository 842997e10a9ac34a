#pragma once

#include <string>
#include <vector>

#include "model/suppress/suppression.h"

namespace bufscope {

inline constexpr std::size_t kMaxSuppressionFileBytes = 1 << 20;

/// Its text is empty if the line is blank or a comment. Throws Error for a bad one.
Suppression parseSuppression(const std::string& line, const std::string& origin, int number);

/// Reads the format that docs/ci.md describes. Throws Error, with the number of the first bad line.
std::vector<Suppression> readSuppressions(const std::string& file);

}  // namespace bufscope
