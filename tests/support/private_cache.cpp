// Linked into each test program, so that no test reads or fills the user's own cache.
#include <cstdlib>

namespace {

[[maybe_unused]] const int kMoved = setenv("XDG_CACHE_HOME", BUFSCOPE_TEST_CACHE, 1);

}  // namespace
