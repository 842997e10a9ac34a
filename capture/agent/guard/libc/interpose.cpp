#include "capture/agent/guard/libc/interpose.h"

#include <dlfcn.h>

#include <cerrno>

// The agent sets no guard unless it finds this.
BUFSCOPE_EXPORT void bufscope_guard_library() {}

namespace bufscope::agent::guard {

void* findHidden(const char* name) {
  const int saved = errno;
  void* found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) dlerror();
  errno = saved;
  return found;
}

}  // namespace bufscope::agent::guard
