#include <algorithm>

#include "capture/agent/base/linkage.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/entry/routes.h"
#include "capture/agent/record/modules.h"

using namespace bufscope;

bool bufscope_init_layer(std::uint32_t entries, void* const* target, std::uint32_t* ownEntries,
                         void* const** own) {
  const std::size_t slots = std::min<std::size_t>(entries, wire::kDispatchSlots);
  const agent::Route* route = agent::routeForLayer({target, slots});
  if (route == nullptr) return false;

  // The loader may use it until the process ends. Each takes a route, so there are enough.
  static constinit std::array<std::array<void*, wire::kDispatchSlots>, agent::kMaxRoutes> tables{};
  static constinit std::atomic<std::size_t> tableCount = 0;
  void** table = tables[tableCount++].data();
  agent::noteLayerLoaded();
  for (std::size_t slot = 0; slot < slots; ++slot) {
    const auto api = static_cast<wire::Api>(slot);
    table[slot] = route->function(api) != nullptr ? agent::wrapperOf(*route, api) : target[slot];
  }
  *ownEntries = static_cast<std::uint32_t>(slots);
  *own = table;
  return true;
}
