#pragma once

#include <cstdint>
#include <optional>

// The OpenMP runtime behind the wrappers.
namespace bufscope::openmp {

using Allocator = std::uintptr_t;

/// GCC's, which alone has managed memory of this kind.
struct Libgomp {
  /// Empty for the host. -1 stands for the default device.
  std::optional<int> device(int number = -1) const;

  int (*defaultDevice)() = nullptr;
  int (*deviceCount)() = nullptr;
  Allocator (*defaultAllocator)() = nullptr;
};

/// The function that a wrapper hides.
struct Hidden {
  void* function = nullptr;
  std::optional<Libgomp> libgomp;  ///< Empty for another runtime, whose calls are not recorded.
};
/// `name` is a literal. A module that was opened with RTLD_LOCAL may have a runtime of its own.
Hidden findHidden(const char* name, const void* caller);

bool isHsaLoaded();

}  // namespace bufscope::openmp
