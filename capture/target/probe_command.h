#pragma once

#include <span>

namespace bufscope::target {

/// `bufscope-target probe`, given the arguments after that. Gives whether anything was measured,
/// and throws with the cause if there is no device.
bool probeEveryDevice(std::span<char*> arguments);

}  // namespace bufscope::target
