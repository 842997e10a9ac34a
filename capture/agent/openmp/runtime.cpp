#include "capture/agent/openmp/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace bufscope::openmp {
namespace {

/// In a library that is loaded already, or in what that needs.
void* findIn(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* found = dlsym(handle, name);
  dlclose(handle);
  Dl_info place{};
  const bool isWrapper =
      dladdr(found, &place) != 0 && std::strstr(place.dli_fname, "libbufscope") != nullptr;
  return isWrapper ? nullptr : found;
}

void* findLocal(const void* caller, const char* name) {
  Dl_info place{};
  void* found = dladdr(caller, &place) != 0 ? findIn(place.dli_fname, name) : nullptr;
  // After a tail call, the return address is not the caller's.
  for (const char* runtime : {"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"})
    if (found == nullptr) found = findIn(runtime, name);
  return found;
}

const Libgomp* libgompOf(void* function) {
  static constinit std::array<std::atomic<const Libgomp*>, 8> known{};
  Dl_info place{};
  if (dladdr(function, &place) == 0 || std::strstr(place.dli_fname, "libgomp") == nullptr)
    return nullptr;
  const auto find = [&place](auto& into, const char* name) {
    into = reinterpret_cast<std::remove_reference_t<decltype(into)>>(findIn(place.dli_fname, name));
    return into != nullptr;
  };
  for (std::atomic<const Libgomp*>& slot : known) {
    const Libgomp* present = slot;
    if (present == nullptr) {
      Libgomp made{place.dli_fbase};
      // LLVM's runtime goes by this name too.
      if (findIn(place.dli_fname, "__kmpc_fork_call") != nullptr ||
          !find(made.defaultDevice, "omp_get_default_device") ||
          !find(made.deviceCount, "omp_get_num_devices") ||
          !find(made.defaultAllocator, "omp_get_default_allocator"))
        return nullptr;
      dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
      const auto* kept = new Libgomp(made);
      if (slot.compare_exchange_strong(present, kept)) return kept;
      delete kept;
    }
    if (present->base == place.dli_fbase) return present;
  }
  return nullptr;
}

}  // namespace

std::optional<int> Libgomp::device(int number) const {
  const int chosen = number == -1 ? defaultDevice() : number;
  return chosen >= 0 && chosen < deviceCount() ? std::optional(chosen) : std::nullopt;
}

Hidden::Found Hidden::findFor(const void* caller) {
  if (void* global = global_.load(std::memory_order_acquire)) return {global, libgomp_};
  const int saved = errno;
  void* global = dlsym(RTLD_NEXT, name_);
  Found found{global != nullptr ? global : findLocal(caller, name_)};
  found.libgomp = libgompOf(found.function);
  libgomp_ = global != nullptr ? found.libgomp : libgomp_.load();
  if (global != nullptr) global_.store(global, std::memory_order_release);
  dlerror();
  errno = saved;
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
