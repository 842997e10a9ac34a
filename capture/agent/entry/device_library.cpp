// ioctl, and the functions that begin and end a mapping or a descriptor, for every check that needs
// them. Apart from the agent, so that only a preload stands between a program and libc.
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <tuple>

#include "capture/agent/base/interpose.h"
#include "capture/agent/entry/raw_system_call.h"
#include "capture/agent/guard/linkage.h"
#include "capture/wire/facts.h"

// Null unless their libraries are preloaded.
#pragma weak bufscope_heap_block
#pragma weak bufscope_guard_ioctl

namespace {

using bufscope::agent::Hidden;
using bufscope::agent::Range;

#ifdef SYS_mmap2
constexpr long kMapCall = SYS_mmap2;
constexpr std::uint64_t kMapCallUnit = 4096;
#else
constexpr long kMapCall = SYS_mmap;
constexpr std::uint64_t kMapCallUnit = 1;
#endif

void beforeUnmap(void* start, size_t size) {
  bufscope_before_unmap(start, size);
  bufscope_guard_drop(Range::of(start, size));
}

/// `forward` makes the call.
template <typename Forward>
void* mapBy(Forward forward, void* start, size_t size, int protection, int flags, int fd,
            std::uint64_t offset) {
  if ((flags & MAP_FIXED) != 0) beforeUnmap(start, size);
  void* mapped = forward();
  if (mapped == MAP_FAILED) return mapped;
  bufscope_guard_remapped(Range::of(mapped, size));
  if ((flags & (MAP_SHARED | MAP_ANONYMOUS)) == MAP_SHARED)
    bufscope_after_map(mapped, size, protection, fd, offset);
  return mapped;
}

template <typename Next, typename Offset>
void* map(void* start, size_t size, int protection, int flags, int fd, Offset offset) {
  // An allocator that is setting itself up must not be entered again by dlsym.
  if (!Next::isFound() && (flags & MAP_ANONYMOUS) != 0)
    return reinterpret_cast<void*>(
        syscall(kMapCall, start, size, long{protection}, long{flags}, -1L, 0L));
  const auto next = reinterpret_cast<decltype(&map<Next, Offset>)>(Next::get());
  return mapBy([=] { return next(start, size, protection, flags, fd, offset); }, start, size,
               protection, flags, fd, offset);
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
  if (bufscope_heap_block != nullptr && bufscope_watches_memory() &&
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

#define SEND(name)                                                              \
  BUFSCOPE_INTERPOSE(ssize_t, name, int fd, const msghdr* message, int flags) { \
    bufscope_before_send(message);                                              \
    return BUFSCOPE_NEXT(name)(fd, message, flags);                             \
  }
#define SEND_MANY(name)                                                                 \
  BUFSCOPE_INTERPOSE(int, name, int fd, mmsghdr* messages, unsigned count, int flags) { \
    for (unsigned i = 0; i < std::min<unsigned>(count, UIO_MAXIOV); ++i)                \
      bufscope_before_send(&messages[i].msg_hdr);                                       \
    return BUFSCOPE_NEXT(name)(fd, messages, count, flags);                             \
  }
SEND(sendmsg)
SEND_MANY(sendmmsg)
#if __TIMESIZE == 32
SEND(__sendmsg64)
SEND_MANY(__sendmmsg64)
#endif

#ifdef BUFSCOPE_HAS_RAW_SYSTEM_CALL
namespace {

/// Apart from syscall(), whose other calls must leave it by a jump.
[[gnu::noinline]] long followByNumber(long (*next)(long, long, long, long, long, long, long),
                                      std::array<long, 7> call, const void* returnAddress,
                                      const void* stackPointer) {
  const auto forward = [&] { return std::apply(next, call); };
  const auto pointer = [&](std::size_t nth) { return reinterpret_cast<void*>(call[nth]); };
  const auto integer = [&](std::size_t nth) { return static_cast<int>(call[nth]); };
  if (call[0] == kMapCall)
    return reinterpret_cast<long>(mapBy([&] { return reinterpret_cast<void*>(forward()); },
                                        pointer(1), call[2], integer(3), integer(4), integer(5),
                                        kMapCallUnit * static_cast<unsigned long>(call[6])));
  const std::uint64_t began = bufscope_before_ioctl(integer(1), call[2], pointer(3));
  const long result = forward();
  if (began != 0)
    bufscope_after_ioctl(integer(1), call[2], pointer(3), static_cast<int>(result), began,
                         returnAddress, stackPointer);
  return result;
}

}  // namespace

// libv4l2 makes all of its requests through this.
BUFSCOPE_INTERPOSE(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  if (!Hidden<"syscall">::isFound())
    return bufscope::agent::rawSystemCall(number, a, b, c, d, e, f);
  const auto next = BUFSCOPE_NEXT(syscall);
  if (number == SYS_ioctl || (number == kMapCall && (d & MAP_ANONYMOUS) == 0))
    return followByNumber(next, {number, a, b, c, d, e, f}, __builtin_return_address(0),
                          __builtin_dwarf_cfa());
  if (number == SYS_munmap) beforeUnmap(reinterpret_cast<void*>(a), b);
  if (number == SYS_close) bufscope_before_close(static_cast<int>(a));
  if (number == SYS_sendmsg) bufscope_before_send(reinterpret_cast<const msghdr*>(b));
  return next(number, a, b, c, d, e, f);
}
#endif
