#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

namespace bufscope::test {

/// Set in CI, which would otherwise pass with no driver at all.
inline bool toolsAreRequired() {
  const char* setting = std::getenv("BUFSCOPE_REQUIRE_TOOLS");
  return setting != nullptr && std::string_view(setting) == "ON";
}

}  // namespace bufscope::test

/// Ends the test unless a driver or tool that ./dev test installs is present. For what cannot be
/// installed, such as a driver's feature or a privilege, use GTEST_SKIP.
#define NEEDS(present, what)                                                     \
  do {                                                                           \
    if (present) break;                                                          \
    if (::bufscope::test::toolsAreRequired()) FAIL() << (what) << " is missing"; \
    GTEST_SKIP() << (what) << " is missing";                                     \
  } while (false)
