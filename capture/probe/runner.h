#pragma once

#include <chrono>
#include <functional>

#include "capture/probe/device_name.h"
#include "capture/probe/driver_setup.h"
#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// For each device: BUFSCOPE_PROBE_SECONDS, since a board whose compiler is slow may need more.
std::chrono::seconds timeLimit();

/// Runs the experiments in a worker process, and in a new one for the other kinds of memory if the
/// driver crashes. Whatever the ending, the result holds what was measured until then.
/// `shouldSkip` is asked many times a second.
wire::ProbeResult measure(const DeviceName& name, const DriverSetup& setup,
                          std::chrono::milliseconds limit, const std::function<bool()>& shouldSkip);

}  // namespace bufscope::probe
