// syscall(), through which programs reach what libc has no function for.
#include <sys/syscall.h>

#include "capture/agent/base/interpose.h"
#include "capture/agent/guard/libc/ioctl.h"
#include "capture/agent/guard/libc/system_call.h"

using namespace bufscope::agent::guard;

namespace {

template <typename T = void>
const T* pointer(long argument) {
  return reinterpret_cast<const T*>(argument);
}

}  // namespace

// Linux passes variadic integers as it does fixed ones.
BUFSCOPE_INTERPOSE(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  const void* const returnAddress = __builtin_return_address(0);
  const auto forward = [=] { return BUFSCOPE_NEXT(syscall)(number, a, b, c, d, e, f); };
  const auto transfer = [&](auto... memory) __attribute__((noinline)) {
    SystemCall call(returnAddress);
    call.give(memory...);
    return call.done(forward());
  };
  switch (number) {
    case SYS_read:
    case SYS_pread64:
    case SYS_recvfrom:
      return transfer(pointer(b), c, Use::Stores);
    case SYS_write:
    case SYS_pwrite64:
    case SYS_sendto:
      return transfer(pointer(b), c, Use::Loads);
    case SYS_readv:
    case SYS_preadv:
    case SYS_preadv2:
      return transfer(pointer<iovec>(b), static_cast<int>(c), Use::Stores);
    case SYS_writev:
    case SYS_pwritev:
    case SYS_pwritev2:
      return transfer(pointer<iovec>(b), static_cast<int>(c), Use::Loads);
    case SYS_recvmsg:
      return transfer(pointer<msghdr>(b), Use::Stores);
    case SYS_sendmsg:
      return transfer(pointer<msghdr>(b), Use::Loads);
    case SYS_getrandom:
      return transfer(pointer(a), b, Use::Stores);
    case SYS_ioctl:
      return transfer(memoryOfIoctl(b, pointer(c)), Use::Unknown);
    case SYS_io_uring_setup:
    case SYS_io_setup: {
      const long result = forward();
      if (result >= 0) bufscope_guard_async_io(number == SYS_io_uring_setup);
      return result;
    }
    default:
      return forward();
  }
}
