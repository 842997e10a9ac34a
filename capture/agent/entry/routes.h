#pragma once

#include <array>
#include <atomic>
#include <span>

#include "capture/agent/driver/route.h"
#include "capture/wire/api.h"

namespace bufscope::agent {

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

}  // namespace bufscope::agent
