// I/O that the kernel or a thread of libc's does later, with no call to lift the guards around.
#include <dlfcn.h>
#include <link.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "capture/agent/base/interpose.h"
#include "capture/agent/guard/linkage.h"

namespace {

/// False past the last one. Nothing can be opened while the list is being walked.
bool nameOfLibrary(std::size_t index, std::array<char, PATH_MAX>& name) {
  struct Search {
    std::size_t left;
    std::array<char, PATH_MAX>& name;
  } search{index, name};
  const auto visit = [](dl_phdr_info* info, std::size_t, void* out) {
    Search& state = *static_cast<Search*>(out);
    if (state.left-- > 0) return 0;
    std::strncpy(state.name.data(), info->dlpi_name, state.name.size() - 1);
    return 1;
  };
  return dl_iterate_phdr(visit, &search) != 0;
}

/// A plugin's liburing is not in the global scope, though its calls come here.
void* findInAnyLibrary(const char* symbol, const void* own) {
  void* found = bufscope::agent::findNext(symbol);
  std::array<char, PATH_MAX> name{};
  for (std::size_t index = 1; found == nullptr && nameOfLibrary(index, name); ++index) {
    void* library = dlopen(name.data(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    found = dlsym(library, symbol);
    if (found == own) found = nullptr;
    dlclose(library);
  }
  dlerror();
  return found;
}

}  // namespace

// Each takes up to five integers or pointers, and fails with a negative number.
#define SETS_UP_RING(name)                                                           \
  BUFSCOPE_INTERPOSE(int, name, long a, long b, long c, long d, long e) {            \
    const auto real = reinterpret_cast<decltype(&interposed_##name)>(                \
        findInAnyLibrary(#name, reinterpret_cast<const void*>(&interposed_##name))); \
    const int result = real != nullptr ? real(a, b, c, d, e) : -ENOSYS;              \
    if (result >= 0) bufscope_guard_async_io(true);                                  \
    return result;                                                                   \
  }

SETS_UP_RING(io_uring_setup)
SETS_UP_RING(io_uring_queue_init)
SETS_UP_RING(io_uring_queue_init_params)
SETS_UP_RING(io_uring_queue_init_mem)

// libaio goes through syscall().
#define STARTS_TRANSFER(name)                                     \
  BUFSCOPE_INTERPOSE(int, name, long a, long b, long c, long d) { \
    bufscope_guard_async_io(false);                               \
    return BUFSCOPE_NEXT(name)(a, b, c, d);                       \
  }

STARTS_TRANSFER(aio_read)
STARTS_TRANSFER(aio_read64)
STARTS_TRANSFER(aio_write)
STARTS_TRANSFER(aio_write64)
STARTS_TRANSFER(lio_listio)
STARTS_TRANSFER(lio_listio64)
