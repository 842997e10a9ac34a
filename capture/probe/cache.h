#pragma once

#include <optional>
#include <string>

#include "capture/probe/device_name.h"
#include "capture/probe/driver_setup.h"
#include "capture/wire/probe_result.h"

// Results from earlier runs, a file for each key in $XDG_CACHE_HOME/bufscope. Nothing here fails:
// what cannot be read or written is measured again.
namespace bufscope::probe {

/// All that a result depends on.
std::string cacheKey(const DeviceName& name, const DriverSetup& setup);

std::optional<wire::ProbeResult> loadCached(const std::string& key);
/// For wire::kSerialisingVariable. It is wanted before the program's environment is known, so the
/// latest result for a device counts whatever its key.
std::string cachedProfilingBehaviour();
void storeCached(const std::string& key, const wire::ProbeResult& result);

}  // namespace bufscope::probe
