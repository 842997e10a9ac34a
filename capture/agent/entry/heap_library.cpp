// malloc, free and their relatives, for the content checks. Apart from the agent, so that
// --check calls leaves them alone.
#include <dlfcn.h>

#include <link.h>
#include <atomic>
#include <cstdlib>
#include <type_traits>

#include "capture/agent/base/linkage.h"
#include "capture/agent/entry/heap_blocks.h"
#include "capture/wire/facts.h"

namespace {

using namespace bufscope::agent;
using bufscope::wire::HowFreed;

struct Allocator {
  decltype(&::free) free = nullptr;
  decltype(&::realloc) realloc = nullptr;
  void* (*malloc)(std::size_t) = nullptr;
  void* (*calloc)(std::size_t, std::size_t) = nullptr;
  void* (*memalign)(std::size_t, std::size_t) = nullptr;
  void* (*alignedAlloc)(std::size_t, std::size_t) = nullptr;
  int (*posixMemalign)(void**, std::size_t, std::size_t) = nullptr;
  std::size_t (*usableSize)(void*) = nullptr;
  bool sizesAreOwn = false;  ///< `usableSize` of another allocator would read nonsense.
  /// Another may free blocks by functions of its own, and has no header to check an entry by.
  bool isGlibc = false;
};

constinit Allocator next;
constinit std::atomic<bool> found = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool finding = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool calledWhileFinding = false;

bool inOneLibrary(void* first, void* second) {
  Dl_info one{};
  Dl_info other{};
  return dladdr(first, &one) != 0 && dladdr(second, &other) != 0 &&
         one.dli_fbase == other.dli_fbase;
}

/// A program that is not position-independent, as Debian's Python, gives a stub for its address.
bool programsFreeIsOurs() {
  void* address = dlsym(RTLD_DEFAULT, "free");
  Dl_info library{};
  void* symbol = nullptr;
  if (dladdr1(address, &library, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr ||
      static_cast<const ElfW(Sym)*>(symbol)->st_shndx != SHN_UNDEF)
    return inOneLibrary(address, &next);
  calledWhileFinding = false;
  reinterpret_cast<void (*)(void*)>(address)(nullptr);
  return calledWhileFinding;
}

/// False while the search itself calls these functions.
[[gnu::noinline]] bool findAllocator() {
  calledWhileFinding = finding;
  if (finding) return false;
  finding = true;
  const auto find = [](auto& function, const char* name) {
    void* address = findNext(name);
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(address);
    return address;
  };
  void* free = find(next.free, "free");
  find(next.realloc, "realloc");
  find(next.calloc, "calloc");
  find(next.memalign, "memalign");
  find(next.alignedAlloc, "aligned_alloc");
  find(next.posixMemalign, "posix_memalign");
  next.sizesAreOwn = inOneLibrary(free, find(next.usableSize, "malloc_usable_size"));
  next.isGlibc = inOneLibrary(find(next.malloc, "malloc"), findNext("gnu_get_libc_version")) &&
                 programsFreeIsOurs();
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
  const std::size_t size = next.sizesAreOwn ? next.usableSize(block) : 1;
  return bufscope_memory_may_go(block, size, true) ? size : 0;
}

void* noted(void* block, std::size_t size) {
  if (next.isGlibc) noteBlock(block, size);
  return block;
}

void* moveBlock(void* block, std::size_t size) {
  if (!next.isGlibc) return next.realloc(block, size);
  const std::size_t before = forgetBlock(block);
  void* moved = next.realloc(block, size);
  if (moved == nullptr && size != 0) noteBlock(block, before);
  return noted(moved, size);
}

}  // namespace

bool bufscope_heap_block(std::uintptr_t* begin, std::uintptr_t* end) {
  const Range block = blockEndingIn({*begin, *end});
  *begin = block.begin;
  *end = block.end;
  return next.isGlibc;
}

BUFSCOPE_EXPORT void* malloc(std::size_t size) noexcept {
  if (!isReady()) return nullptr;
  // A tail call, since a sanitizer names the caller of its malloc.
  return next.isGlibc ? noted(next.malloc(size), size) : next.malloc(size);
}

BUFSCOPE_EXPORT void* calloc(std::size_t count, std::size_t size) noexcept {
  if (!isReady()) return nullptr;
  return next.isGlibc ? noted(next.calloc(count, size), count * size) : next.calloc(count, size);
}

BUFSCOPE_EXPORT void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return isReady() ? noted(next.memalign(alignment, size), size) : nullptr;
}

BUFSCOPE_EXPORT void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return isReady() ? noted(next.alignedAlloc(alignment, size), size) : nullptr;
}

BUFSCOPE_EXPORT int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  const int error = isReady() ? next.posixMemalign(block, alignment, size) : ENOMEM;
  if (error == 0) noted(*block, size);
  return error;
}

/// A program that asks may use all that it is told of.
BUFSCOPE_EXPORT std::size_t malloc_usable_size(void* block) noexcept {
  const std::size_t size = isReady() ? next.usableSize(block) : 0;
  if (next.isGlibc && forgetBlock(block) != 0) noteBlock(block, size);
  return size;
}

BUFSCOPE_EXPORT void free(void* block) noexcept {
  if (!isReady()) return;
  if (const std::size_t size = watchedSize(block)) BUFSCOPE_GOES(block, size, HowFreed::Free);
  if (next.isGlibc) forgetBlock(block);
  next.free(block);
}

BUFSCOPE_EXPORT void* realloc(void* block, std::size_t size) noexcept {
  if (!isReady()) return nullptr;
  const std::size_t watched = watchedSize(block);
  if (watched == 0) return moveBlock(block, size);
  void* moved = moveBlock(block, size);
  if (moved != block && (moved != nullptr || size == 0))
    BUFSCOPE_GOES(block, watched, HowFreed::Realloc);
  else if (moved == block && next.sizesAreOwn && next.usableSize(block) < watched)
    BUFSCOPE_GOES(static_cast<char*>(block) + size, watched - size, HowFreed::Realloc);
  return moved;
}
