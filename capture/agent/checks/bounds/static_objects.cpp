#include "capture/agent/checks/bounds/static_objects.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "capture/agent/base/locks.h"
#include "capture/agent/record/modules.h"

namespace bufscope::agent {
namespace {

struct MappedModule {
  std::uintptr_t address = 0;  ///< The one that is looked for.
  std::string path;
  std::uintptr_t bias = 0;
  std::span<const ElfW(Phdr)> segments;
};

/// By the module's program headers, and a count of unloads.
struct Variables : std::map<std::pair<const void*, std::uint32_t>, std::vector<Range>> {};

int findModule(dl_phdr_info* info, std::size_t /*size*/, void* out) {
  MappedModule& module = *static_cast<MappedModule*>(out);
  const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type != PT_LOAD ||
        module.address - info->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
      continue;
    module = {module.address, *info->dlpi_name != '\0' ? info->dlpi_name : "/proc/self/exe",
              info->dlpi_addr, segments};
    return 1;
  }
  return 0;
}

template <typename T>
std::vector<T> readArray(int file, std::uint64_t offset, std::size_t count) {
  constexpr std::size_t kMostBytes = 64 << 20;
  std::vector<T> items(std::min(count, kMostBytes / sizeof(T)));
  const auto size = static_cast<ssize_t>(items.size() * sizeof(T));
  if (pread(file, items.data(), size, static_cast<off_t>(offset)) != size) items.clear();
  return items;
}

/// The file may have been replaced since it was loaded. Its notes hold its build id.
bool isLoadedFile(int file, const ElfW(Ehdr) & header, const MappedModule& module) {
  const auto segments = readArray<ElfW(Phdr)>(file, header.e_phoff, header.e_phnum);
  if (segments.size() != module.segments.size() ||
      std::memcmp(segments.data(), module.segments.data(), module.segments.size_bytes()) != 0)
    return false;
  return std::ranges::all_of(segments, [&](const ElfW(Phdr) & segment) {
    if (segment.p_type != PT_NOTE) return true;
    const auto* loaded = reinterpret_cast<const char*>(module.bias + segment.p_vaddr);
    return std::ranges::equal(readArray<char>(file, segment.p_offset, segment.p_filesz),
                              std::span(loaded, segment.p_filesz));
  });
}

std::vector<Range> readVariables(int file, const MappedModule& module) {
  std::vector<Range> variables;
  const auto headers = readArray<ElfW(Ehdr)>(file, 0, 1);
  if (headers.empty() || !isLoadedFile(file, headers[0], module)) return variables;
  for (const auto& section : readArray<ElfW(Shdr)>(file, headers[0].e_shoff, headers[0].e_shnum)) {
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    for (const auto& symbol :
         readArray<ElfW(Sym)>(file, section.sh_offset, section.sh_size / sizeof(ElfW(Sym))))
      if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size != 0 &&
          symbol.st_shndx != SHN_UNDEF)
        variables.push_back(
            {module.bias + symbol.st_value, module.bias + symbol.st_value + symbol.st_size});
  }
  return variables;
}

}  // namespace

Range staticObjectAt(std::uintptr_t address) {
  MappedModule module{address};
  if (dl_iterate_phdr(findModule, &module) == 0) return {};
  const auto key = std::pair(module.segments.data(), moduleGeneration());
  std::vector<Range> read;
  const bool isKnown = (TableLock(), immortal<Variables>().contains(key));
  if (const int file = isKnown ? -1 : open(module.path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
    read = readVariables(file, module);
    close(file);
  }
  const TableLock lock;
  // One symbol may lie within another.
  Range widest;
  for (const Range each : immortal<Variables>().try_emplace(key, std::move(read)).first->second)
    if (each.meets({address, address + 1})) widest = widest.joined(each);
  return widest;
}

}  // namespace bufscope::agent
