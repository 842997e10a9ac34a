// The OpenCL functions under their own names, for programs that are linked to them.
#include "capture/agent/entry/exports.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <map>

#include "capture/agent/base/libraries.h"
#include "capture/agent/base/linkage.h"
#include "capture/agent/base/linking.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/signature.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/entry/intercept.h"
#include "capture/agent/entry/routes.h"
#include "capture/agent/record/modules.h"
#include "capture/wire/handshake.h"

namespace bufscope::agent {
namespace {

using wire::Api;

/// For functions that are in the global scope, which all callers share.
constinit std::array<std::atomic<const Route*>, wire::kApiLimit> globalRoutes{};
/// A library opened with RTLD_LOCAL, such as a Python module, may have its own OpenCL.
struct LocalRoutes : std::map<std::pair<std::uintptr_t, Api>, const Route*> {
  std::uint32_t generation = 0;
};

constinit std::atomic<bool> isDropIn = false;

void* findBehindDropIn(const char* name) {
  if (!isDropIn) return nullptr;
  static void* const library = [] {
    const char* path = std::getenv(wire::kRealLibraryVariable);
    void* opened = path != nullptr ? dlopen(path, RTLD_LAZY) : nullptr;
    if (opened == nullptr)
      std::fprintf(stderr, "bufscope: the drop-in libOpenCL.so.1 needs the real one in %s: %s\n",
                   wire::kRealLibraryVariable, path != nullptr ? dlerror() : "it is not set");
    return opened;
  }();
  void* found = library != nullptr ? nextDlsym()(library, name) : nullptr;
  if (found == nullptr) dlerror();
  return isInAgent(found) ? nullptr : found;
}

void* findForAll(const char* name) {
  void* found = findBehindDropIn(name);
  return found != nullptr ? found : findNext(name);
}

/// A driver outside the global scope binds its own function names to the agent, where it would
/// have bound them to itself. Gives its function, where the return address cannot lead to that.
void* findDriversOwn(Api api, const std::uint64_t* arguments, Caller caller) {
  const ThreadState& thread = threadState();
  if (thread.activeFrame <= caller.stackPointer || thread.activeRoute == nullptr) return nullptr;
  const SyscallScope syscalls;
  const wire::ApiInfo& info = wire::infoOf(api);
  // The loader has come through a slot of the handle's dispatch table, and must not get it back.
  if (wire::indexOf(api) < wire::kDispatchSlots && info.arity > 0) {
    const auto* handle = reinterpret_cast<const void*>(static_cast<std::uintptr_t>(arguments[0]));
    void* const* table = readValue<void* const*>(handle).value_or(nullptr);
    if (table != nullptr &&
        isInAgent(readValue<void*>(table + wire::indexOf(api)).value_or(nullptr)))
      return Library::containing(table).find(info.name);
  }
  // One of its functions has ended in a call to another.
  const bool isTailCall = isInAgent(reinterpret_cast<const void*>(caller.returnAddress));
  return isTailCall && api != thread.activeApi ? thread.activeRoute->function(api) : nullptr;
}

[[gnu::noinline]] std::uint64_t resolveAndCall(Api api, std::uint64_t* arguments, Caller caller) {
  if (void* own = findDriversOwn(api, arguments, caller)) return invoke(api, own, arguments);

  const std::pair site(caller.returnAddress, api);
  const std::uint32_t generation = moduleGeneration();
  const Route* route = nullptr;
  {
    const TableLock lock;
    LocalRoutes& local = immortal<LocalRoutes>();
    // After an unload, the same address may be another library's.
    if (std::exchange(local.generation, generation) != generation) local.clear();
    if (const auto known = local.find(site); known != local.end()) route = known->second;
  }
  if (route != nullptr) return intercept(*route, api, arguments, caller);

  void* real = nullptr;
  {
    const SyscallScope syscalls;
    const char* name = wire::infoOf(api).name;
    void* global = findForAll(name);
    real = global != nullptr ? global : findHidden(api, caller.returnAddress);
    // After a tail call, the return address is not the caller's.
    if (real == nullptr) real = findAnywhere(name);
    route = real != nullptr ? routeForSymbol(api, real) : nullptr;
    const TableLock lock;
    if (global != nullptr)
      globalRoutes[wire::indexOf(api)].store(route, std::memory_order_release);
    else
      immortal<LocalRoutes>()[site] = route;
  }
  if (route != nullptr) return intercept(*route, api, arguments, caller);
  if (real != nullptr) return invoke(api, real, arguments);
  // Only a weak reference gets here, which the agent's presence has made look defined.
  return wire::infoOf(api).result.field == wire::Field::Status ? kPlatformNotFound : 0;
}

std::uint64_t callExport(Api api, std::uint64_t* arguments, Caller caller) {
  const Route* route = globalRoutes[wire::indexOf(api)].load(std::memory_order_acquire);
  return route != nullptr ? intercept(*route, api, arguments, caller)
                          : resolveAndCall(api, arguments, caller);
}

}  // namespace

void* findHidden(Api api, std::uintptr_t caller) {
  const char* name = wire::infoOf(api).name;
  void* global = findForAll(name);
  if (global != nullptr) return global;
  return Library::containing(reinterpret_cast<const void*>(caller)).find(name);
}

}  // namespace bufscope::agent

void bufscope_init_drop_in() { bufscope::agent::isDropIn = true; }

// An exported function needs its parameters spelled out, so count them in the table's row.
#define BUFSCOPE_EACH_0(F, A)
#define BUFSCOPE_EACH_1(F, A) F(A, 0)
#define BUFSCOPE_EACH_2(F, A) BUFSCOPE_EACH_1(F, A), F(A, 1)
#define BUFSCOPE_EACH_3(F, A) BUFSCOPE_EACH_2(F, A), F(A, 2)
#define BUFSCOPE_EACH_4(F, A) BUFSCOPE_EACH_3(F, A), F(A, 3)
#define BUFSCOPE_EACH_5(F, A) BUFSCOPE_EACH_4(F, A), F(A, 4)
#define BUFSCOPE_EACH_6(F, A) BUFSCOPE_EACH_5(F, A), F(A, 5)
#define BUFSCOPE_EACH_7(F, A) BUFSCOPE_EACH_6(F, A), F(A, 6)
#define BUFSCOPE_EACH_8(F, A) BUFSCOPE_EACH_7(F, A), F(A, 7)
#define BUFSCOPE_EACH_9(F, A) BUFSCOPE_EACH_8(F, A), F(A, 8)
#define BUFSCOPE_EACH_10(F, A) BUFSCOPE_EACH_9(F, A), F(A, 9)
#define BUFSCOPE_EACH_11(F, A) BUFSCOPE_EACH_10(F, A), F(A, 10)
#define BUFSCOPE_EACH_12(F, A) BUFSCOPE_EACH_11(F, A), F(A, 11)
#define BUFSCOPE_EACH_13(F, A) BUFSCOPE_EACH_12(F, A), F(A, 12)
#define BUFSCOPE_EACH_14(F, A) BUFSCOPE_EACH_13(F, A), F(A, 13)
#define BUFSCOPE_EACH_15(F, A) BUFSCOPE_EACH_14(F, A), F(A, 14)
#define BUFSCOPE_EACH_16(F, A) BUFSCOPE_EACH_15(F, A), F(A, 15)
#define BUFSCOPE_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen
#define BUFSCOPE_ARITY(...) \
  BUFSCOPE_17TH(__VA_ARGS__ __VA_OPT__(, ) 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define BUFSCOPE_EACH(arity, F, A) BUFSCOPE_EACH_##arity(F, A)

#define BUFSCOPE_DECLARED(A, I) bufscope::agent::ParameterOf<A, I> value##I
#define BUFSCOPE_PASSED(A, I) value##I
#define BUFSCOPE_DEFINE(name, A, arity)                                                           \
  BUFSCOPE_EXPORT bufscope::agent::ResultOf<A> name(BUFSCOPE_EACH(arity, BUFSCOPE_DECLARED, A)) { \
    std::array<std::uint64_t, arity> arguments{BUFSCOPE_EACH(arity, BUFSCOPE_PASSED, A)};         \
    return static_cast<bufscope::agent::ResultOf<A>>(                                             \
        bufscope::agent::callExport(A, arguments.data(), BUFSCOPE_CALLER()));                     \
  }
#define BUFSCOPE_DEFINE_ROW(id, name, action, result, ...) \
  BUFSCOPE_DEFINE(name, bufscope::wire::Api::name, BUFSCOPE_ARITY(__VA_ARGS__))

BUFSCOPE_API_TABLE(BUFSCOPE_DEFINE_ROW)
