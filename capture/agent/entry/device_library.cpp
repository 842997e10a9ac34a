// ioctl, and the functions that begin and end a mapping or a descriptor. Apart from the agent, so
// that only a preload stands between a program and libc.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/agent/entry/interpose.h"

namespace {

#ifdef SYS_mmap2
constexpr long kMapCall = SYS_mmap2;
#else
constexpr long kMapCall = SYS_mmap;
#endif

template <typename Function, typename Offset>
void* map(Next<Function>& next, void* start, size_t size, int protection, int flags, int fd,
          Offset offset) {
  // An allocator that is setting itself up must not be entered again by dlsym.
  if (next.found == nullptr && (flags & MAP_ANONYMOUS) != 0)
    return reinterpret_cast<void*>(
        syscall(kMapCall, start, size, long{protection}, long{flags}, -1L, 0L));
  if ((flags & MAP_FIXED) != 0) bufscope_before_unmap(start, size);
  void* mapped = next.get()(start, size, protection, flags, fd, offset);
  if (mapped != MAP_FAILED && (flags & (MAP_SHARED | MAP_ANONYMOUS)) == MAP_SHARED)
    bufscope_after_map(mapped, size, protection, fd, offset);
  return mapped;
}

}  // namespace

// Linux passes a variadic pointer as it does a fixed one.
#define IOCTL(name)                                                                         \
  INTERPOSE(int, name, int fd, unsigned long request, void* argument) {                     \
    const std::uint64_t began = bufscope_before_ioctl(fd, request, argument);               \
    if (began == 0) return next_##name.get()(fd, request, argument);                        \
    const int result = next_##name.get()(fd, request, argument);                            \
    bufscope_after_ioctl(fd, request, argument, result, began, __builtin_return_address(0), \
                         __builtin_dwarf_cfa());                                            \
    return result;                                                                          \
  }

IOCTL(ioctl)
#if __TIMESIZE == 32
IOCTL(__ioctl_time64)
#endif

INTERPOSE(void*, mmap, void* start, size_t size, int protection, int flags, int fd, long offset) {
  return map(next_mmap, start, size, protection, flags, fd, offset);
}

INTERPOSE(void*, mmap64, void* start, size_t size, int protection, int flags, int fd,
          off64_t offset) {
  return map(next_mmap64, start, size, protection, flags, fd, offset);
}

INTERPOSE(int, munmap, void* start, size_t size) {
  bufscope_before_unmap(start, size);
  return next_munmap.get()(start, size);
}

INTERPOSE(void*, mremap, void* start, size_t size, size_t newSize, int flags, void* target) {
  bufscope_before_unmap(start, size);
  if ((flags & MREMAP_FIXED) != 0) bufscope_before_unmap(target, newSize);
  return next_mremap.get()(start, size, newSize, flags, target);
}

INTERPOSE(int, close, int fd) {
  bufscope_before_close(fd);
  return next_close.get()(fd);
}
