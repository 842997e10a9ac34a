// Linked into each test program, so that no test uses the user's own cache or token.
#include <cstdlib>

namespace {

[[maybe_unused]] const int kMoved =
    setenv("XDG_CACHE_HOME", BUFSCOPE_TEST_CACHE, 1) | unsetenv("BUFSCOPE_TOKEN");

}  // namespace
