#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

// The OpenMP runtime behind the wrappers.
namespace bufscope::openmp {

using Allocator = std::uintptr_t;

/// GCC's, which alone has managed memory of this kind.
struct Libgomp {
  /// Empty for the host. -1 stands for the default device.
  std::optional<int> device(int number = -1) const;

  const void* base = nullptr;
  int (*defaultDevice)() = nullptr;
  int (*deviceCount)() = nullptr;
  Allocator (*defaultAllocator)() = nullptr;
};

/// The function that a wrapper hides.
class Hidden {
 public:
  struct Found {
    void* function = nullptr;          ///< Null if only a weak reference has led to the wrapper.
    const Libgomp* libgomp = nullptr;  ///< Null for another runtime, whose calls are not recorded.
  };

  explicit constexpr Hidden(const char* name) : name_(name) {}
  /// A module that was opened with RTLD_LOCAL may have a runtime of its own.
  Found findFor(const void* caller);

 private:
  const char* name_;
  std::atomic<void*> global_ = nullptr;
  std::atomic<const Libgomp*> libgomp_ = nullptr;
};

bool isHsaLoaded();

}  // namespace bufscope::openmp
