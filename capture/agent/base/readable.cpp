#include "capture/agent/base/readable.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "capture/agent/base/thread_state.h"

namespace bufscope::agent {
namespace {

/// No page is smaller, so probing at this step meets every page.
constexpr std::uintptr_t kStep = 4096;

/// The kernel copies in a signal mask before it checks what to do with it, so asking for nonsense
/// tells EFAULT from EINVAL and changes nothing. It is the cheapest such call, and passes
/// sandboxes.
bool isPageReadable(std::uintptr_t page) {
  constexpr int kNoSuchOperation = -1;
  constexpr std::size_t kKernelMaskSize = 8;
  if (page == 0) return false;
  const int saved = errno;
  syscall(SYS_rt_sigprocmask, kNoSuchOperation, page, nullptr, kKernelMaskSize);
  const bool readable = errno != EFAULT;
  errno = saved;
  return readable;
}

constinit std::atomic<bool> trustsRecentPages = true;

bool isRecentPageReadable(std::uintptr_t page) {
  ThreadState& thread = threadState();
  auto& [known, since] = thread.readablePages[page / kStep % thread.readablePages.size()];
  const std::uint64_t now = thread.clock.now();
  if (known == page && page != 0 && now - since < wire::kMillisecond) return true;
  if (!isPageReadable(page)) return false;
  known = page;
  since = now;
  return true;
}

template <typename IsPageReadable>
bool areAllReadable(const void* address, std::size_t size, IsPageReadable isReadablePage) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t end = first + size;
  if (first == 0 || end < first) return false;

  const ThreadState& thread = threadState();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (thread.stackHolds(here) && first >= here && end <= thread.stackHigh) return true;

  for (std::uintptr_t page = first & ~(kStep - 1); page < end; page += kStep)
    if (!isReadablePage(page)) return false;
  return true;
}

}  // namespace

bool isReadable(const void* address, std::size_t size) {
  return areAllReadable(address, size, isPageReadable);
}

bool isArgumentReadable(const void* address, std::size_t size) {
  return trustsRecentPages.load(std::memory_order_relaxed)
             ? areAllReadable(address, size, isRecentPageReadable)
             : isReadable(address, size);
}

void distrustReadablePages() { trustsRecentPages = false; }

std::optional<std::string_view> readableString(const char* text, std::size_t limit) {
  std::size_t length = 0;
  while (length < limit) {
    const std::size_t inPage = kStep - reinterpret_cast<std::uintptr_t>(text + length) % kStep;
    const std::size_t most = std::min(inPage, limit - length);
    if (!isReadable(text + length, 1)) return std::nullopt;
    const std::size_t found = strnlen(text + length, most);
    length += found;
    if (found < most) break;
  }
  return std::string_view(text, length);
}

}  // namespace bufscope::agent
