#include "capture/agent/base/safe_copy.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "capture/agent/base/readable.h"

namespace bufscope::agent {
namespace {

/// Sandboxes and qemu refuse the system call.
constinit std::atomic<bool> kernelCopies = true;

/// The process writes to itself. The kernel pins each page of the far side, which is then only
/// `to`.
bool copyThroughKernel(void* to, std::span<const Range> pieces) {
  if (!kernelCopies) return false;
  iovec whole{to, 0};
  std::array<iovec, kMostPieces> sources;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    sources[i] = {reinterpret_cast<void*>(pieces[i].begin), pieces[i].size()};
    whole.iov_len += pieces[i].size();
  }
  const int saved = errno;
  const long copied =
      syscall(SYS_process_vm_writev, getpid(), sources.data(), pieces.size(), &whole, 1UL, 0UL);
  if (copied < 0 && (errno == ENOSYS || errno == EPERM)) kernelCopies = false;
  errno = saved;
  return copied == static_cast<long>(whole.iov_len);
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

bool gatherSafely(char* to, std::span<const Range> pieces) {
  if (copyThroughKernel(to, pieces)) return true;
  for (const Range piece : pieces) {
    const auto* start = reinterpret_cast<const char*>(piece.begin);
    if (!isReadable(start, piece.size())) return false;
    copyUnseen(to, start, piece.size());
    to += piece.size();
  }
  return true;
}

bool copySafely(void* to, Range from) { return gatherSafely(static_cast<char*>(to), {&from, 1}); }

}  // namespace bufscope::agent
