#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cerrno>

#include "capture/agent/entry/linkage.h"

/// Defines the symbol `name`. Its name in C++ differs, since libc's headers rename these.
#define INTERPOSE(Result, name, ...)                                            \
  BUFSCOPE_EXPORT Result interposed_##name(__VA_ARGS__) __asm__(#name);         \
  static constinit Next<decltype(&interposed_##name)> next_##name{#name};       \
  __attribute__((constructor)) static void find_##name() { next_##name.get(); } \
  Result interposed_##name(__VA_ARGS__)

/// Found at start-up, since the first call may come from a signal handler.
template <typename Function>
struct Next {
  Function get() {
    if (const Function known = found.load(std::memory_order_relaxed)) return known;
    const int saved = errno;
    found = reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
    if (found == nullptr) dlerror();
    errno = saved;
    return found;
  }

  const char* name;
  std::atomic<Function> found = nullptr;
};
