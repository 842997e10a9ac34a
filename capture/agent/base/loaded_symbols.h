#pragma once

#include <link.h>

#include <optional>
#include <span>
#include <string_view>

// Finds functions with no dlsym. That waits for a dlopen under way, whose constructors may in turn
// be waiting for this thread, as in a parallel region.
namespace bufscope::agent {

struct LoadedModule {
  /// Null if it does not define one of that name.
  void* find(const char* symbol) const;

  const char* path = "";
  ElfW(Addr) bias = 0;
  const ElfW(Dyn) * dynamic = nullptr;
};

struct Definitions {
  int count = 0;
  LoadedModule first;
};
/// The modules, other than bufscope's, that define `symbol`.
Definitions definitionsOf(const char* symbol);
/// Whether some module refers to one of these with no symbol version.
bool isAnyUsedUnversioned(std::span<const std::string_view> wanted, bool weakToo);
std::optional<LoadedModule> moduleDefining(const char* symbol, const void* address);

}  // namespace bufscope::agent
