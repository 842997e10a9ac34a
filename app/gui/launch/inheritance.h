#pragma once

#include <string>
#include <vector>

// A launched program gets what bufscope was given, not what Qt and its plugins have made of it.
namespace bufscope {

/// Call it before Qt starts.
void rememberEnvironment();
/// Each "NAME=value" as it was then, or as it is now if nothing was remembered.
std::vector<std::string> inheritedEnvironment();

}  // namespace bufscope
