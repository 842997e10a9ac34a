// dlsym, for programs that open an OpenCL library themselves.
#include <dlfcn.h>

#include "capture/agent/base/libraries.h"
#include "capture/agent/base/linking.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/entry/exports.h"
#include "capture/agent/entry/opaque.h"
#include "capture/agent/entry/routes.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/modules.h"

namespace bufscope::agent {
namespace {

[[gnu::noinline]] bool needsWrapping(void* handle, const char* name) {
  if (name[0] != 'c' || name[1] != 'l' || name[2] < 'A' || name[2] > 'Z') return false;
  // What follows the caller depends on who asks. If it is the agent, that records the call anyway.
  if (handle == RTLD_NEXT) return false;
  return handle != RTLD_DEFAULT || wire::findApi(name).has_value();
}

void* wrapped(void* real, const char* name, const void* caller) {
  const SyscallScope syscalls;
  // A loader that is looking into its drivers gets the calls only after the agent has seen them.
  if (!isEnabled() || Library::containing(caller).isLoader()) return real;
  const auto api = wire::findApi(name);
  if (!api)
    return Library::containing(real).defines("clGetPlatformInfo") ? wrapOpaque(name, real) : real;
  noteBindingAt(reinterpret_cast<std::uintptr_t>(caller));
  const Route* route = routeForSymbol(*api, real);
  return route != nullptr ? wrapperOf(*route, *api) : real;
}

[[gnu::noinline]] void* lookUpOpenCl(void* handle, const char* name, const void* caller) {
  void* found = nextDlsym()(handle, name);
  if (found == nullptr) return nullptr;
  if (!isInAgent(found)) return wrapped(found, name, caller);

  // The agent exports every name. One that nothing else defines must still be missing.
  const auto api = wire::findApi(name);
  void* hidden = api ? findHidden(*api, reinterpret_cast<std::uintptr_t>(caller)) : nullptr;
  if (hidden != nullptr) return wrapped(hidden, name, caller);
  void* volatile missing = nextDlsym()(RTLD_NEXT, name);  // For the message in dlerror().
  return missing;
}

}  // namespace
}  // namespace bufscope::agent

BUFSCOPE_EXPORT void* dlsym(void* handle, const char* name) noexcept {
  using namespace bufscope::agent;
  if (needsWrapping(handle, name)) return lookUpOpenCl(handle, name, __builtin_return_address(0));
  // A tail call: the real dlsym reads the return address to learn which library is asking.
  return nextDlsym()(handle, name);
}

BUFSCOPE_EXPORT int dlclose(void* handle) noexcept {
  const int result = bufscope::agent::closeLibrary(handle);
  bufscope::agent::noteLibraryClosed();
  return result;
}
