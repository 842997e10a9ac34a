#pragma once

#include <string>
#include <vector>

namespace bufscope::probe {

/// The libraries in which to look for a device, the likeliest first: those among `loaded` that
/// define OpenCL's entry points, then those that programs usually open.
std::vector<std::string> candidateLibraries(const std::vector<std::string>& loaded);

}  // namespace bufscope::probe
