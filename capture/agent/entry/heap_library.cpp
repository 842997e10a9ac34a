// free and realloc, for the content checks. Apart from the agent, so that --check calls leaves
// them alone.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

#include "capture/agent/base/linkage.h"
#include "capture/wire/facts.h"

namespace {

using bufscope::agent::findNext;
using bufscope::wire::HowFreed;

struct Allocator {
  decltype(&::free) free = nullptr;
  decltype(&::realloc) realloc = nullptr;
  std::size_t (*usableSize)(void*) = nullptr;
};

constinit Allocator next;
constinit std::atomic<bool> found = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool finding = false;

bool inOneLibrary(void* first, void* second) {
  Dl_info one{};
  Dl_info other{};
  return dladdr(first, &one) != 0 && dladdr(second, &other) != 0 &&
         one.dli_fbase == other.dli_fbase;
}

/// False while the search itself calls these functions.
[[gnu::noinline]] bool findAllocator() {
  if (finding) return false;
  finding = true;
  void* free = findNext("free");
  void* usableSize = findNext("malloc_usable_size");
  next.free = reinterpret_cast<decltype(next.free)>(free);
  next.realloc = reinterpret_cast<decltype(next.realloc)>(findNext("realloc"));
  // That of another allocator would read nonsense.
  if (inOneLibrary(free, usableSize))
    next.usableSize = reinterpret_cast<decltype(next.usableSize)>(usableSize);
  found.store(true, std::memory_order_release);
  finding = false;
  return true;
}

bool isReady() { return found.load(std::memory_order_acquire) || findAllocator(); }

/// Before a failed dlopen can leave an error, whose freeing would have dlsym called inside dlsym.
__attribute__((constructor)) void start() { isReady(); }

/// The block's size if the agent has something in it, or 0.
std::size_t watchedSize(void* block) {
  if (block == nullptr || !bufscope_watches_memory()) return 0;
  const std::size_t size = next.usableSize != nullptr ? next.usableSize(block) : 1;
  return bufscope_memory_may_go(block, size, true) ? size : 0;
}

}  // namespace

void bufscope_heap_library() {}

BUFSCOPE_EXPORT void free(void* block) noexcept {
  if (!isReady()) return;
  if (const std::size_t size = watchedSize(block)) BUFSCOPE_GOES(block, size, HowFreed::Free);
  next.free(block);
}

BUFSCOPE_EXPORT void* realloc(void* block, std::size_t size) noexcept {
  if (!isReady()) return nullptr;
  const std::size_t watched = watchedSize(block);
  if (watched == 0) return next.realloc(block, size);
  void* moved = next.realloc(block, size);
  if (moved != block && (moved != nullptr || size == 0))
    BUFSCOPE_GOES(block, watched, HowFreed::Realloc);
  else if (moved == block && next.usableSize != nullptr && next.usableSize(block) < watched)
    BUFSCOPE_GOES(static_cast<char*>(block) + size, watched - size, HowFreed::Realloc);
  return moved;
}
