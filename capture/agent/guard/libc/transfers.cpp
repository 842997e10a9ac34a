// The functions that have the kernel copy to or from the program's memory.
#include <cstdio>

#include "capture/agent/base/interpose.h"
#include "capture/agent/guard/libc/system_call.h"

using namespace bufscope::agent::guard;

namespace {

std::size_t product(std::size_t size, std::size_t count) {
  std::size_t bytes = 0;
  return __builtin_mul_overflow(size, count, &bytes) ? SIZE_MAX : bytes;
}

void giveSender(SystemCall& call, const sockaddr* address, const socklen_t* length) {
  if (address == nullptr) return;
  call.give(address, sizeof(sockaddr_storage), Use::Unknown);
  call.give(length, sizeof *length, Use::Unknown);
}

}  // namespace

/// `preparation` gives `call` the memory.
#define TRANSFER(Result, name, parameters, arguments, preparation) \
  BUFSCOPE_INTERPOSE(Result, name, UNPACK parameters) {            \
    BUFSCOPE_SYSTEM_CALL(call);                                    \
    preparation;                                                   \
    return call.done(BUFSCOPE_NEXT(name) arguments);               \
  }
#define UNPACK(...) __VA_ARGS__

// clang-format off
#define PLAIN(name, use) \
  TRANSFER(ssize_t, name, (int fd, void* data, size_t size), (fd, data, size), \
           call.give(data, size, use))
/// With an offset, flags, or the size that _FORTIFY_SOURCE knows of.
#define PLAIN_AND(name, use, Extra) \
  TRANSFER(ssize_t, name, (int fd, void* data, size_t size, Extra extra), (fd, data, size, extra), \
           call.give(data, size, use))
#define PLAIN_AND_TWO(name, First, Second) \
  TRANSFER(ssize_t, name, (int fd, void* data, size_t size, First first, Second second), \
           (fd, data, size, first, second), call.give(data, size, Use::Stores))

PLAIN(read, Use::Stores)
PLAIN(write, Use::Loads)
PLAIN(getdents64, Use::Stores)
PLAIN_AND(pread, Use::Stores, long)
PLAIN_AND(pread64, Use::Stores, off64_t)
PLAIN_AND(pwrite, Use::Loads, long)
PLAIN_AND(pwrite64, Use::Loads, off64_t)
PLAIN_AND(recv, Use::Stores, int)
PLAIN_AND(send, Use::Loads, int)
PLAIN_AND(__read_chk, Use::Stores, size_t)
PLAIN_AND_TWO(__pread_chk, long, size_t)
PLAIN_AND_TWO(__pread64_chk, off64_t, size_t)
PLAIN_AND_TWO(__recv_chk, size_t, int)

#define VECTORS(name, use) \
  TRANSFER(ssize_t, name, (int fd, const iovec* vectors, int count), (fd, vectors, count), \
           call.give(vectors, count, use))
#define VECTORS_AT(name, use, Offset) \
  TRANSFER(ssize_t, name, (int fd, const iovec* vectors, int count, Offset offset), \
           (fd, vectors, count, offset), call.give(vectors, count, use))
#define VECTORS_AT_2(name, use, Offset) \
  TRANSFER(ssize_t, name, (int fd, const iovec* vectors, int count, Offset offset, int flags), \
           (fd, vectors, count, offset, flags), call.give(vectors, count, use))

VECTORS(readv, Use::Stores)
VECTORS(writev, Use::Loads)
VECTORS_AT(preadv, Use::Stores, long)
VECTORS_AT(preadv64, Use::Stores, off64_t)
VECTORS_AT(pwritev, Use::Loads, long)
VECTORS_AT(pwritev64, Use::Loads, off64_t)
VECTORS_AT_2(preadv2, Use::Stores, long)
VECTORS_AT_2(preadv64v2, Use::Stores, off64_t)
VECTORS_AT_2(pwritev2, Use::Loads, long)
VECTORS_AT_2(pwritev64v2, Use::Loads, off64_t)
TRANSFER(ssize_t, vmsplice, (int fd, const iovec* vectors, size_t count, unsigned flags),
         (fd, vectors, count, flags), call.give(vectors, count, Use::Unknown))

TRANSFER(ssize_t, recvfrom,
         (int fd, void* data, size_t size, int flags, sockaddr* from, socklen_t* length),
         (fd, data, size, flags, from, length),
         call.give(data, size, Use::Stores); giveSender(call, from, length))
TRANSFER(ssize_t, __recvfrom_chk,
         (int fd, void* data, size_t size, size_t room, int flags, sockaddr* from,
          socklen_t* length),
         (fd, data, size, room, flags, from, length),
         call.give(data, size, Use::Stores); giveSender(call, from, length))
TRANSFER(ssize_t, sendto,
         (int fd, const void* data, size_t size, int flags, const sockaddr* to, socklen_t length),
         (fd, data, size, flags, to, length),
         call.give(data, size, Use::Loads); call.give(to, length, Use::Unknown))

#define MESSAGES(prefix, suffix) \
  TRANSFER(ssize_t, prefix##recvmsg##suffix, (int fd, msghdr* message, int flags), \
           (fd, message, flags), call.give(message, Use::Stores)) \
  TRANSFER(ssize_t, prefix##sendmsg##suffix, (int fd, const msghdr* message, int flags), \
           (fd, message, flags), call.give(message, Use::Loads)) \
  TRANSFER(int, prefix##recvmmsg##suffix, \
           (int fd, mmsghdr* messages, unsigned count, int flags, void* timeout), \
           (fd, messages, count, flags, timeout), call.give(messages, count, Use::Stores)) \
  TRANSFER(int, prefix##sendmmsg##suffix, (int fd, mmsghdr* messages, unsigned count, int flags), \
           (fd, messages, count, flags), call.give(messages, count, Use::Loads))

MESSAGES(, )
#if __TIMESIZE == 32
MESSAGES(__, 64)
#endif

// stdio hands large requests straight to the kernel, by calls within libc.
#define STREAM(name, use) \
  TRANSFER(size_t, name, (void* data, size_t size, size_t count, FILE* file), \
           (data, size, count, file), call.give(data, product(size, count), use))
#define CHECKED_STREAM(name) \
  TRANSFER(size_t, name, (void* data, size_t room, size_t size, size_t count, FILE* file), \
           (data, room, size, count, file), call.give(data, product(size, count), Use::Stores))

STREAM(fread, Use::Stores)
STREAM(fread_unlocked, Use::Stores)
STREAM(fwrite, Use::Loads)
STREAM(fwrite_unlocked, Use::Loads)
CHECKED_STREAM(__fread_chk)
CHECKED_STREAM(__fread_unlocked_chk)

TRANSFER(ssize_t, getrandom, (void* data, size_t size, unsigned flags), (data, size, flags),
         call.give(data, size, Use::Stores))
TRANSFER(int, getentropy, (void* data, size_t size), (data, size),
         call.give(data, size, Use::Stores))
TRANSFER(ssize_t, mq_receive, (int queue, char* data, size_t size, unsigned* priority),
         (queue, data, size, priority), call.give(data, size, Use::Stores))
TRANSFER(int, mq_send, (int queue, const char* data, size_t size, unsigned priority),
         (queue, data, size, priority), call.give(data, size, Use::Loads))
// clang-format on
