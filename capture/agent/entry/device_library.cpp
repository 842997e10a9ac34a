// ioctl, and the functions that begin and end a mapping or a descriptor, for every check that needs
// them. Apart from the agent, so that only a preload stands between a program and libc.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/agent/base/interpose.h"
#include "capture/agent/guard/linkage.h"
#include "capture/wire/facts.h"

// Null unless their libraries are preloaded.
#pragma weak bufscope_heap_library
#pragma weak bufscope_guard_ioctl

namespace {

using bufscope::agent::Hidden;
using bufscope::agent::Range;

#ifdef SYS_mmap2
constexpr long kMapCall = SYS_mmap2;
#else
constexpr long kMapCall = SYS_mmap;
#endif

void beforeUnmap(void* start, size_t size) {
  bufscope_before_unmap(start, size);
  bufscope_guard_drop(Range::of(start, size));
}

template <typename Next, typename Offset>
void* map(void* start, size_t size, int protection, int flags, int fd, Offset offset) {
  // An allocator that is setting itself up must not be entered again by dlsym.
  if (!Next::isFound() && (flags & MAP_ANONYMOUS) != 0)
    return reinterpret_cast<void*>(
        syscall(kMapCall, start, size, long{protection}, long{flags}, -1L, 0L));
  if ((flags & MAP_FIXED) != 0) beforeUnmap(start, size);
  void* mapped = reinterpret_cast<decltype(&map<Next, Offset>)>(Next::get())(
      start, size, protection, flags, fd, offset);
  if (mapped == MAP_FAILED) return mapped;
  bufscope_guard_remapped(Range::of(mapped, size));
  if ((flags & (MAP_SHARED | MAP_ANONYMOUS)) == MAP_SHARED)
    bufscope_after_map(mapped, size, protection, fd, offset);
  return mapped;
}

int control(bufscope::agent::guard::Ioctl next, int fd, unsigned long request, void* argument,
            const void* returnAddress, const void* stackPointer) {
  const std::uint64_t began = bufscope_before_ioctl(fd, request, argument);
  const int result = bufscope_guard_ioctl != nullptr
                         ? bufscope_guard_ioctl(next, fd, request, argument, returnAddress)
                         : next(fd, request, argument);
  if (began != 0)
    bufscope_after_ioctl(fd, request, argument, result, began, returnAddress, stackPointer);
  return result;
}

}  // namespace

// Linux passes a variadic pointer as it does a fixed one.
#define IOCTL(name)                                                                         \
  BUFSCOPE_INTERPOSE(int, name, int fd, unsigned long request, void* argument) {            \
    return control(BUFSCOPE_NEXT(name), fd, request, argument, __builtin_return_address(0), \
                   __builtin_dwarf_cfa());                                                  \
  }

IOCTL(ioctl)
#if __TIMESIZE == 32
IOCTL(__ioctl_time64)
#endif

BUFSCOPE_INTERPOSE(void*, mmap, void* start, size_t size, int protection, int flags, int fd,
                   long offset) {
  return map<Hidden<"mmap">>(start, size, protection, flags, fd, offset);
}

BUFSCOPE_INTERPOSE(void*, mmap64, void* start, size_t size, int protection, int flags, int fd,
                   off64_t offset) {
  return map<Hidden<"mmap64">>(start, size, protection, flags, fd, offset);
}

BUFSCOPE_INTERPOSE(int, munmap, void* start, size_t size) {
  if (bufscope_heap_library != nullptr && bufscope_watches_memory() &&
      bufscope_memory_may_go(start, size, false))
    BUFSCOPE_GOES(start, size, bufscope::wire::HowFreed::Munmap);
  beforeUnmap(start, size);
  const int result = BUFSCOPE_NEXT(munmap)(start, size);
  bufscope_guard_remapped(Range::of(start, size));
  return result;
}

BUFSCOPE_INTERPOSE(void*, mremap, void* start, size_t size, size_t newSize, int flags,
                   void* target) {
  beforeUnmap(start, size);
  if ((flags & MREMAP_FIXED) != 0) beforeUnmap(target, newSize);
  void* moved = BUFSCOPE_NEXT(mremap)(start, size, newSize, flags, target);
  bufscope_guard_remapped(Range::of(start, size));
  if (moved != MAP_FAILED) bufscope_guard_remapped(Range::of(moved, newSize));
  return moved;
}

BUFSCOPE_INTERPOSE(int, close, int fd) {
  bufscope_before_close(fd);
  return BUFSCOPE_NEXT(close)(fd);
}
