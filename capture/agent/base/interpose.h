#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>

#include "capture/agent/base/linking.h"

/// Defines the symbol `name`. Its name in C++ differs, since libc's headers rename, inline and
/// annotate these functions as the build flags say.
#define BUFSCOPE_INTERPOSE(Result, name, ...)                           \
  BUFSCOPE_EXPORT Result interposed_##name(__VA_ARGS__) __asm__(#name); \
  Result interposed_##name(__VA_ARGS__)

/// The definition that the interposed one hides.
#define BUFSCOPE_NEXT(name) \
  (reinterpret_cast<decltype(&interposed_##name)>(::bufscope::agent::Hidden<#name>::get()))

namespace bufscope::agent {

template <std::size_t Size>
struct Name {
  constexpr Name(const char (&name)[Size]) { std::copy_n(name, Size, text.begin()); }
  std::array<char, Size> text{};
};

template <Name kName>
class Hidden {
 public:
  static void* get() {
    static_cast<void>(&foundEarly);
    void* known = address.load(std::memory_order_relaxed);
    return known != nullptr ? known : find();
  }
  static bool isFound() { return address.load(std::memory_order_relaxed) != nullptr; }

 private:
  static void* find() { return address = findNext(kName.text.data()); }

  static inline constinit std::atomic<void*> address = nullptr;
  /// The first call may come from a signal handler, where dlsym is not safe.
  static inline void* const foundEarly = find();
};

}  // namespace bufscope::agent
