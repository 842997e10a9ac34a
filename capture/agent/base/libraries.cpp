#include "capture/agent/base/libraries.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <vector>

#include "capture/agent/base/linking.h"

// Placed by the linker at the two ends of the agent.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

namespace bufscope::agent {
namespace {

void* quietly(void* found) {
  if (found == nullptr) dlerror();
  return found;
}

}  // namespace

Dlsym nextDlsym() {
  static constinit std::atomic<Dlsym> next = nullptr;
  if (const Dlsym known = next.load(std::memory_order_relaxed)) return known;
#if defined(__x86_64__)
  const char* const oldestVersion = "GLIBC_2.2.5";
#elif defined(__aarch64__)
  const char* const oldestVersion = "GLIBC_2.17";
#elif defined(__arm__)
  const char* const oldestVersion = "GLIBC_2.4";
#elif defined(__i386__)
  const char* const oldestVersion = "GLIBC_2.0";
#else
  const char* const oldestVersion = "GLIBC_2.34";
#endif
  const auto libc = reinterpret_cast<Dlsym>(dlvsym(RTLD_DEFAULT, "dlsym", oldestVersion));
  // Another preloaded library may wrap dlsym too. After libc in the search order, nothing does.
  const auto wrapped = reinterpret_cast<Dlsym>(quietly(libc(RTLD_NEXT, "dlsym")));
  next.store(wrapped != nullptr ? wrapped : libc, std::memory_order_relaxed);
  return next.load(std::memory_order_relaxed);
}

void* findFirst(const char* name) { return quietly(nextDlsym()(dlopen(nullptr, RTLD_LAZY), name)); }

bool isInAgent(const void* address) { return address >= __ehdr_start && address < _end; }

Library Library::containing(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return {nullptr, nullptr};
  return {info.dli_fbase, info.dli_fname};
}

Library::Library(const void* base, const char* path)
    : base_(base),
      path_(path),
      handle_(path != nullptr ? quietly(dlopen(path, RTLD_LAZY | RTLD_NOLOAD)) : nullptr) {}

Library::~Library() {
  if (handle_ != nullptr) closeLibrary(handle_);
}

void* Library::find(const char* name) const {
  void* found = handle_ != nullptr ? quietly(nextDlsym()(handle_, name)) : nullptr;
  return isInAgent(found) ? nullptr : found;
}

bool Library::defines(const char* name) const {
  Dl_info info{};
  const void* found = find(name);
  return found != nullptr && dladdr(found, &info) != 0 && info.dli_fbase == base_;
}

void Library::pin() const {
  if (handle_ != nullptr) quietly(dlopen(path_, RTLD_LAZY | RTLD_NOLOAD));
}

bool Library::isLoader() const {
  if (path_ == nullptr) return false;
  const std::string_view path = path_;
  return path.substr(path.rfind('/') + 1).starts_with("libOpenCL");
}

void* findAnywhere(const char* name) {
  std::vector<const void*> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* list) {
        static_cast<std::vector<const void*>*>(list)->push_back(info->dlpi_phdr);
        return 0;
      },
      &libraries);
  void* found = nullptr;
  for (const void* address : libraries) {
    const Library library = Library::containing(address);
    if (!library.defines(name)) continue;
    if (library.isLoader()) return library.find(name);
    if (found == nullptr) found = library.find(name);
  }
  return found;
}

int closeLibrary(void* handle) {
  using Dlclose = int (*)(void*);
  void* next = findNext("dlclose");
  // An agent that was not preloaded comes after libc.
  if (next == nullptr) next = findFirst("dlclose");
  return reinterpret_cast<Dlclose>(next)(handle);
}

}  // namespace bufscope::agent
