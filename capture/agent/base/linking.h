#pragma once

#include <dlfcn.h>

#include <cerrno>

#define BUFSCOPE_EXPORT extern "C" __attribute__((visibility("default")))

namespace bufscope::agent {

/// The definition of `name` that follows the calling library in the global scope, or null. Keeps
/// errno, and leaves no error for dlerror(). Each library needs a copy of its own, since dlsym goes
/// by its return address.
__attribute__((visibility("hidden"))) inline void* findNext(const char* name) {
  const int saved = errno;
  void* found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) dlerror();
  errno = saved;
  return found;
}

}  // namespace bufscope::agent
