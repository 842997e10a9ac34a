#include "capture/agent/base/direct_reads.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

// All by raw system calls, since the agent stands in front of libc's.
namespace bufscope::agent {
namespace {

/// The argument of PROCMAP_QUERY, from Linux 6.11.
struct MappingQuery {
  std::uint64_t size = sizeof(MappingQuery);
  std::uint64_t wanted = 1;  ///< Readable.
  std::uint64_t address = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::array<std::uint64_t, 3> layout{};
  std::uint64_t inode = 0;
  std::array<std::uint64_t, 4> names{};
};

/// Takes no longer for a large range. A file may be cut, or be a device's, so it does not count.
bool isReadableAndAnonymous(Range range) {
  static constinit std::atomic<bool> isAnswered = true;
  const long maps =
      isAnswered ? syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC) : -1;
  if (maps < 0) return false;
  while (!range.isEmpty()) {
    MappingQuery query{.address = range.begin};
    const bool isFound = syscall(SYS_ioctl, maps, _IOWR('f', 17, MappingQuery), &query) == 0;
    if (!isFound && errno != ENOENT) isAnswered = false;
    if (!isFound || query.inode != 0) break;
    range.begin = static_cast<std::uintptr_t>(query.end);
  }
  syscall(SYS_close, maps);
  return range.isEmpty();
}

bool populateForReading(Range range) {
  constexpr int kPopulateRead = 22;  // MADV_POPULATE_READ, which older headers lack.
  static const std::uintptr_t kPageSize = sysconf(_SC_PAGESIZE);
  const std::uintptr_t first = range.begin & ~(kPageSize - 1);
  return syscall(SYS_madvise, first, range.end - first, kPopulateRead) == 0;
}

/// qemu grants any advice about what is mapped, and does nothing.
bool isAdviceHeeded() {
#ifdef SYS_mmap2
  constexpr long kMap = SYS_mmap2;
#else
  constexpr long kMap = SYS_mmap;
#endif
  const long closed = syscall(kMap, 0L, 1L, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
  if (closed == -1) return false;
  const bool refuses = !populateForReading(Range::of(reinterpret_cast<void*>(closed), 1));
  syscall(SYS_munmap, closed, 1L);
  return refuses;
}

}  // namespace

bool canLoadFrom(Range range) {
  constexpr std::size_t kWorthAQuery = 128 << 10;
  const int saved = errno;
  static const bool isHeeded = isAdviceHeeded();
  const bool can = isHeeded && ((range.size() >= kWorthAQuery && isReadableAndAnonymous(range)) ||
                                populateForReading(range));
  errno = saved;
  return can;
}

}  // namespace bufscope::agent
