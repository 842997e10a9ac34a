#include "capture/agent/guard/fallback.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <string_view>

#include "capture/agent/base/locks.h"
#include "capture/agent/guard/linkage.h"
#include "capture/agent/guard/lock.h"
#include "capture/agent/guard/pages.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent::guard {
namespace {

/// By Limit.
constexpr std::array<std::string_view, 5> kRemarks{
    "Page guards need bufscope to be preloaded (--inject auto or preload), so checksums are used "
    "instead: they see no loads, and cannot name the line of a store.",
    "The program set up io_uring, whose transfers would fail on guarded pages, so checksums are "
    "used instead from then on: they see no loads, and cannot name the line of a store.",
    "The program used asynchronous I/O, which would fail on guarded pages, so checksums are used "
    "instead from then on: they see no loads, and cannot name the line of a store.",
    "The system had no room for more page guards, or refused to change one, so checksums are used "
    "instead from then on: they see no loads, and cannot name the line of a store.",
    "Some memory could not be given page guards, so checksums are used instead there: they see no "
    "loads, and cannot name the line of a store."};

constinit std::atomic<bool> givenUp = false;
constinit std::atomic<bool> guardsWanted = false;
// A bit for each Limit.
constinit std::atomic<unsigned> met = 0;
constinit std::atomic<unsigned> said = 0;

bool holdsIoUring(long folder) {
  // The stack may be a small one.
  alignas(dirent64) static constinit std::array<char, 4096> entries{};
  long size = 0;
  while ((size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      at += entry->d_reclen;
      std::array<char, 32> target{};
      syscall(SYS_readlinkat, folder, entry->d_name, target.data(), target.size() - 1);
      if (std::string_view(target.data()) == "anon_inode:[io_uring]") return true;
    }
  }
  return false;
}

[[gnu::noinline]] void say(std::string_view remark) {
  const SyscallScope syscalls;
  prepareThread(threadState());
  RecordBuilder record;
  record.setText(remark);
  record.emit(wire::Kind::Remark);
}

}  // namespace

void fallBack(Limit limit) {
  if (givenUp) return;
  met |= 1U << static_cast<unsigned>(limit);
  if (limit == Limit::SomeUnguarded) return;
  restoreAllPages();
  // Only now may other threads stop asking for the lock.
  givenUp = true;
}

bool hasGivenUp() { return givenUp; }

void noteGuardsWanted() {
  if (!guardsWanted) guardsWanted = true;
}

void sayLimits() {
  const unsigned limits = met;
  if (limits == said || !guardsWanted || holdsLock()) return;
  const unsigned fresh = limits & ~said.fetch_or(limits);
  for (std::size_t i = 0; i < kRemarks.size(); ++i)
    if ((fresh >> i & 1) != 0) say(kRemarks[i]);
}

void lookForIoUring() {
  constexpr std::uint64_t kRestPerWork = 200;
  static constinit long lastLowestFree = -1;
  static constinit std::uint64_t due = 0;
  // A new descriptor takes the lowest free number, so most rings are found at once.
  const long lowestFree = syscall(SYS_eventfd2, 0, O_CLOEXEC);
  if (lowestFree >= 0) syscall(SYS_close, lowestFree);
  const std::uint64_t start = wire::now();
  if (std::exchange(lastLowestFree, lowestFree) >= lowestFree && start < due) return;
  const long folder =
      syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    if (holdsIoUring(folder)) fallBack(Limit::IoUring);
    syscall(SYS_close, folder);
  }
  due = start + (wire::now() - start) * kRestPerWork;
}

}  // namespace bufscope::agent::guard

void bufscope_guard_async_io(bool isIoUring) {
  using namespace bufscope::agent::guard;
  if (hasGivenUp()) return;
  {
    const Lock lock;
    fallBack(isIoUring ? Limit::IoUring : Limit::AsyncIo);
  }
  sayLimits();
}
