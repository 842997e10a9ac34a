#include "capture/agent/base/loaded_symbols.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

namespace bufscope::agent {
namespace {

template <typename T>
const T* tableOf(const LoadedModule& module, std::int64_t tag) {
  for (const auto* entry = module.dynamic; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != tag) continue;
    // The loader adds the bias only where the section is writable.
    const ElfW(Addr) address = entry->d_un.d_ptr;
    return reinterpret_cast<const T*>(address < module.bias ? address + module.bias : address);
  }
  return nullptr;
}

/// The indexes of the symbols that may have this name: the first, and one past the last.
std::pair<std::uint32_t, std::uint32_t> candidatesFor(const LoadedModule& module,
                                                      const char* name) {
  const auto* table = tableOf<std::uint32_t>(module, DT_GNU_HASH);
  if (table == nullptr) {
    const auto* older = tableOf<std::uint32_t>(module, DT_HASH);
    return {0, older != nullptr ? older[1] : 0};
  }
  std::uint32_t hash = 5381;
  for (; *name != '\0'; ++name) hash = hash * 33 + static_cast<unsigned char>(*name);
  const std::uint32_t bucketCount = table[0];
  const std::uint32_t firstHashed = table[1];
  const std::uint32_t* buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
  const std::uint32_t first = bucketCount != 0 ? buckets[hash % bucketCount] : 0;
  if (first == 0 || first < firstHashed) return {};
  std::uint32_t last = first;
  while ((buckets[bucketCount + last - firstHashed] & 1) == 0) ++last;
  return {first, last + 1};
}

template <typename Visit>
void forEachModule(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* visitor) {
        if (std::strstr(info->dlpi_name, "libbufscope-") != nullptr) return 0;
        for (int i = 0; i < info->dlpi_phnum; ++i)
          if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            (*static_cast<Visit*>(visitor))(LoadedModule{
                info->dlpi_name, info->dlpi_addr,
                reinterpret_cast<const ElfW(Dyn)*>(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr)});
        return 0;
      },
      &visit);
}

}  // namespace

void* LoadedModule::find(const char* symbol) const {
  const auto* symbols = tableOf<ElfW(Sym)>(*this, DT_SYMTAB);
  const auto* names = tableOf<char>(*this, DT_STRTAB);
  if (symbols == nullptr || names == nullptr) return nullptr;
  for (auto [index, end] = candidatesFor(*this, symbol); index < end; ++index)
    if (symbols[index].st_shndx != SHN_UNDEF &&
        std::strcmp(names + symbols[index].st_name, symbol) == 0)
      return reinterpret_cast<void*>(bias + symbols[index].st_value);
  return nullptr;
}

Definitions definitionsOf(const char* symbol) {
  Definitions found;
  forEachModule([&](const LoadedModule& module) {
    if (module.find(symbol) != nullptr && found.count++ == 0) found.first = module;
  });
  return found;
}

bool isAnyUsedUnversioned(std::span<const std::string_view> wanted, bool weakToo) {
  bool found = false;
  forEachModule([&](const LoadedModule& module) {
    const auto* symbols = tableOf<ElfW(Sym)>(module, DT_SYMTAB);
    const auto* names = tableOf<char>(module, DT_STRTAB);
    const auto* versions = tableOf<ElfW(Versym)>(module, DT_VERSYM);
    // The second word of either table counts past all undefined symbols.
    const auto* table = tableOf<std::uint32_t>(module, DT_GNU_HASH);
    if (table == nullptr) table = tableOf<std::uint32_t>(module, DT_HASH);
    if (symbols == nullptr || names == nullptr || table == nullptr) return;
    for (std::uint32_t index = 1; index < table[1]; ++index)
      found |= symbols[index].st_shndx == SHN_UNDEF &&
               (weakToo || ELF32_ST_BIND(symbols[index].st_info) != STB_WEAK) &&
               (versions == nullptr || versions[index] <= VER_NDX_GLOBAL) &&
               std::ranges::find(wanted, names + symbols[index].st_name) != wanted.end();
  });
  return found;
}

std::optional<LoadedModule> moduleDefining(const char* symbol, const void* address) {
  std::optional<LoadedModule> found;
  forEachModule([&](const LoadedModule& module) {
    if (address != nullptr && module.find(symbol) == address) found = module;
  });
  return found;
}

}  // namespace bufscope::agent
