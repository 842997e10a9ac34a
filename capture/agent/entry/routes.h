#pragma once

#include <array>
#include <atomic>
#include <span>

#include "capture/wire/api.h"

namespace bufscope::agent {

/// The real functions behind one way in: a library, a loader's table, or one platform's extensions.
/// The agent's own calls take the same route as the call that led to them.
struct Route {
  void* function(wire::Api api) const {
    return functions[wire::indexOf(api)].load(std::memory_order_relaxed);
  }

  const void* source = nullptr;  ///< The library's base address, or the loader's table.
  std::array<std::atomic<void*>, wire::kApiLimit> functions{};
};

/// Each route needs its own compiled wrappers, so their number is fixed.
inline constexpr std::size_t kMaxRoutes = 8;

// These give null, and say so in the capture, when all routes are taken.

/// The route on which `api` leads to `real`, a function that a library exports.
const Route* routeForSymbol(wire::Api api, void* real);
/// The same for a function that clGetExtensionFunctionAddress gave out on `parent`.
const Route* routeForExtension(const Route& parent, wire::Api api, void* real);
const Route* routeForLayer(std::span<void* const> target);

/// The function to give the program in place of route.function(api).
void* wrapperOf(const Route& route, wire::Api api);

/// Calls `function` with the signature of `api`.
std::uint64_t invoke(wire::Api api, void* function, const std::uint64_t* arguments);

}  // namespace bufscope::agent
