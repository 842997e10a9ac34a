#pragma once

#include <string>
#include <vector>

#include "capture/target/stream_writer.h"

namespace bufscope::target {

/// `bufscope-target probe`, given the arguments after that. Gives whether anything was measured,
/// and throws with the cause if there is no device.
bool probeEveryDevice(const std::vector<std::string>& arguments);

/// Writes one frame with a probe::Survey. If that has no device, its one problem says why.
void streamSurvey(StreamWriter& stream, bool refresh);

}  // namespace bufscope::target
