#include "capture/agent/watch/safe_copy.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "capture/agent/record/readable.h"

namespace bufscope::agent {
namespace {

/// Sandboxes and qemu refuse the system call.
constinit std::atomic<bool> kernelCopies = true;

bool copyThroughKernel(void* to, Range from) {
  const iovec local{to, from.size()};
  const iovec remote{reinterpret_cast<void*>(from.begin), from.size()};
  const long copied = syscall(SYS_process_vm_readv, getpid(), &local, 1UL, &remote, 1UL, 0UL);
  if (copied < 0 && (errno == ENOSYS || errno == EPERM)) kernelCopies = false;
  return copied == static_cast<long>(from.size());
}

/// Not memcpy, in which a sanitizer in the program would report a read of freed memory.
void copyUnseen(char* to, const char* from, std::size_t size) {
  using Chunk [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = char;
  std::size_t done = 0;
  for (; done + sizeof(Chunk) <= size; done += sizeof(Chunk))
    *reinterpret_cast<Chunk*>(to + done) = *reinterpret_cast<const volatile Chunk*>(from + done);
  for (; done < size; ++done) to[done] = static_cast<const volatile char*>(from)[done];
}

}  // namespace

bool copySafely(void* to, Range from) {
  const int saved = errno;
  const bool copied = kernelCopies && copyThroughKernel(to, from);
  errno = saved;
  if (copied) return true;
  // The kernel also declines a device's memory, which is how drivers on boards map buffers.
  const auto* start = reinterpret_cast<const char*>(from.begin);
  if (!isReadable(start, from.size())) return false;
  copyUnseen(static_cast<char*>(to), start, from.size());
  return true;
}

}  // namespace bufscope::agent
