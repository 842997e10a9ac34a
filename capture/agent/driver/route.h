#pragma once

#include <array>
#include <atomic>
#include <cstdint>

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

/// Calls `function` with the signature of `api`.
std::uint64_t invoke(wire::Api api, void* function, const std::uint64_t* arguments);

}  // namespace bufscope::agent
