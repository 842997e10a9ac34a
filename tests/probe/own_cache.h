#pragma once

#include "tests/capture/capture_test.h"

namespace bufscope::test {

/// Gives each test of a fixture an empty probe cache of its own.
template <typename Fixture>
class WithOwnCache : public Fixture {
 protected:
  Environment withCache(const Environment& environment) const {
    // The drivers' compiled kernels stay shared, which saves most of the time.
    const std::string shared = std::getenv("XDG_CACHE_HOME");
    return Environment{{"XDG_CACHE_HOME", this->path("cache")},
                       {"POCL_CACHE_DIR", shared + "/pocl/kcache"},
                       {"MESA_SHADER_CACHE_DIR", shared},
                       {"BUFSCOPE_PROBE_SECONDS", "100"}} +
           environment;
  }
};

}  // namespace bufscope::test
