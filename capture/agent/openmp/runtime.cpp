#include "capture/agent/openmp/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "capture/agent/base/linkage.h"
#include "capture/agent/base/loaded_symbols.h"

namespace bufscope::openmp {
namespace {

using agent::definitionsOf;
using agent::isAnyUsedUnversioned;
using agent::LoadedModule;
using agent::moduleDefining;

/// In a library that is loaded already, or in what that needs.
void* findIn(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* found = dlsym(handle, name);
  dlclose(handle);
  return found;
}

/// Only the loader knows which of several runtimes a module is bound to.
void* askLoader(const void* caller, const char* name) {
  const int saved = errno;
  void* found = agent::findNext(name);
  Dl_info place{};
  if (found == nullptr && dladdr(caller, &place) != 0) found = findIn(place.dli_fname, name);
  dlerror();
  errno = saved;
  return found;
}

std::optional<Libgomp> libgompIn(const LoadedModule& module) {
  const auto find = [&module](auto& into, const char* name) {
    into = reinterpret_cast<std::remove_reference_t<decltype(into)>>(module.find(name));
    return into != nullptr;
  };
  Libgomp made;
  // LLVM's runtime goes by this name too.
  const bool isGccs = std::strstr(module.path, "libgomp") != nullptr &&
                      module.find("__kmpc_fork_call") == nullptr &&
                      find(made.defaultDevice, "omp_get_default_device") &&
                      find(made.deviceCount, "omp_get_num_devices") &&
                      find(made.defaultAllocator, "omp_get_default_allocator");
  return isGccs ? std::optional(made) : std::nullopt;
}

Hidden lookUp(const char* name, const void* caller) {
  auto [count, module] = definitionsOf(name);
  if (count == 0) return {};
  // The loader may know none: after a tail call, the return address is not the caller's.
  if (count > 1) module = moduleDefining(name, askLoader(caller, name)).value_or(module);
  return {module.find(name), libgompIn(module)};
}

/// Code that was linked without libgomp gets it past the wrappers, if anything else has loaded it.
__attribute__((destructor)) void tellOfBypasses() {
  static constexpr std::array<std::string_view, 11> kWrapped{"omp_alloc",
                                                             "omp_aligned_alloc",
                                                             "omp_calloc",
                                                             "omp_aligned_calloc",
                                                             "omp_realloc",
                                                             "omp_free",
                                                             "GOMP_alloc",
                                                             "GOMP_free",
                                                             "GOMP_target_ext",
                                                             "GOMP_target_data_ext",
                                                             "GOMP_target_enter_exit_data"};
  const auto [count, runtime] = definitionsOf("omp_alloc");
  if (count == 0 || !libgompIn(runtime)) return;
  // A weak reference stays null if only a plug-in has the runtime.
  const bool isGlobal = agent::findNext("omp_alloc") != nullptr;
  if (isAnyUsedUnversioned(kWrapped, isGlobal)) bufscope_openmp_bypassed();
}

}  // namespace

std::optional<int> Libgomp::device(int number) const {
  const int chosen = number == -1 ? defaultDevice() : number;
  return chosen >= 0 && chosen < deviceCount() ? std::optional(chosen) : std::nullopt;
}

Hidden findHidden(const char* name, const void* caller) {
  struct Known {
    const char* name = nullptr;
    const void* caller = nullptr;
    std::uint32_t generation = 0;
    Hidden hidden;
  };
  static constinit thread_local std::array<Known, 16> cache{};
  static constinit thread_local std::size_t misses = 0;
  const std::uint32_t generation = bufscope_module_generation();
  for (const Known& known : cache)
    if (known.caller == caller && known.name == name && known.generation == generation)
      return known.hidden;
  const Hidden found = lookUp(name, caller);
  cache[misses++ % cache.size()] = {name, caller, generation, found};
  return found;
}

bool isHsaLoaded() {
  return dl_iterate_phdr(
             [](dl_phdr_info* info, std::size_t, void*) {
               return std::strstr(info->dlpi_name, "libhsa-runtime") != nullptr ? 1 : 0;
             },
             nullptr) != 0;
}

}  // namespace bufscope::openmp
