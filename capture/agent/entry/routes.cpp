#include "capture/agent/entry/routes.h"

#include "capture/agent/base/libraries.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/base/signature.h"
#include "capture/agent/entry/intercept.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {
namespace {

using wire::Api;
using Functions = std::array<void*, wire::kApiLimit>;

constinit std::array<Route, kMaxRoutes> routes;
constinit std::size_t routeCount = 0;

template <Api A, typename = IndicesOf<A>>
struct Function;

template <Api A, std::size_t... I>
struct Function<A, std::index_sequence<I...>> {
  using Pointer = ResultOf<A> (*)(ParameterOf<A, I>...);

  template <std::size_t R>
  static ResultOf<A> wrapper(ParameterOf<A, I>... values) {
    std::array<std::uint64_t, sizeof...(I)> arguments{values...};
    return static_cast<ResultOf<A>>(intercept(routes[R], A, arguments.data(), BUFSCOPE_CALLER()));
  }

  template <std::size_t... R>
  static void* wrapperOn(std::size_t route, std::index_sequence<R...> /*all*/) {
    static constexpr std::array<Pointer, kMaxRoutes> kWrappers{&wrapper<R>...};
    return reinterpret_cast<void*>(kWrappers[route]);
  }
};

/// Needs the table lock.
const Route* addRoute(const void* source, const Functions& functions) {
  if (routeCount == kMaxRoutes) return nullptr;
  Route& route = routes[routeCount++];
  route.source = source;
  for (std::size_t id = 0; id < functions.size(); ++id) route.functions[id] = functions[id];
  return &route;
}

/// Needs the table lock. A route of `source` that has `real` for `api`, or had nothing there yet.
const Route* shareRoute(const void* source, Api api, void* real) {
  for (std::size_t i = 0; i < routeCount; ++i) {
    void* present = routes[i].function(api);
    if (routes[i].source != source || (present != nullptr && present != real)) continue;
    routes[i].functions[wire::indexOf(api)] = real;
    return &routes[i];
  }
  return nullptr;
}

template <typename Fill>
const Route* findOrAddRoute(const void* source, Api api, void* real, Fill fill) {
  {
    const TableLock lock;
    if (const Route* route = shareRoute(source, api, real)) return route;
  }
  Functions functions{};
  fill(functions);  // May call the dynamic linker, so not under the lock.
  functions[wire::indexOf(api)] = real;
  {
    const TableLock lock;
    if (const Route* route = shareRoute(source, api, real)) return route;
    if (const Route* route = addRoute(source, functions)) return route;
  }
  reportUnseenCalls("The program reached OpenCL through more than 8 libraries and platforms.");
  return nullptr;
}

}  // namespace

const Route* routeForSymbol(Api api, void* real) {
  const Library library = Library::containing(real);
  return findOrAddRoute(library.base(), api, real, [&](Functions& functions) {
    library.pin();
    // A preloaded library may wrap a few functions and leave the rest to whatever follows it.
    const bool isGlobal = findNext(wire::infoOf(api).name) == real;
    for (std::size_t id = 0; id < functions.size(); ++id) {
      const wire::ApiInfo& info = wire::kApis[id];
      const char* name = info.action != wire::Action::Offload ? info.name : nullptr;
      if (name != nullptr) functions[id] = library.find(name);
      if (name != nullptr && functions[id] == nullptr && isGlobal) functions[id] = findNext(name);
    }
  });
}

const Route* routeForExtension(const Route& parent, Api api, void* real) {
  return findOrAddRoute(parent.source, api, real, [&parent](Functions& functions) {
    for (std::size_t id = 0; id < wire::kDispatchSlots; ++id) functions[id] = parent.functions[id];
  });
}

const Route* routeForLayer(std::span<void* const> target) {
  Functions functions{};
  for (std::size_t slot = 0; slot < target.size(); ++slot)
    if (wire::kApis[slot].name != nullptr) functions[slot] = target[slot];
  const TableLock lock;
  return addRoute(target.data(), functions);
}

void* wrapperOf(const Route& route, Api api) {
  const std::size_t index = &route - routes.data();
  switch (api) {
#define BUFSCOPE_WRAPPER(id, name, ...) \
  case Api::name:                       \
    return Function<Api::name>::wrapperOn(index, std::make_index_sequence<kMaxRoutes>());
    BUFSCOPE_API_TABLE(BUFSCOPE_WRAPPER)
#undef BUFSCOPE_WRAPPER
    default:
      break;
  }
  return nullptr;
}

}  // namespace bufscope::agent
