#pragma once

#include <string>
#include <vector>

#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// How to allocate on this device, the best way first. Each piece rests on experiments that agree.
std::vector<std::string> adviceFor(const wire::ProbeResult& result);

}  // namespace bufscope::probe
