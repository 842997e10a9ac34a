#include "capture/probe/libraries.h"

#include <fcntl.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "capture/posix/files.h"
#include "capture/wire/handshake.h"

namespace bufscope::probe {
namespace {

/// Empty unless all of it is there.
template <typename T>
std::vector<T> readTable(int file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t kLargest = 64 << 20;
  std::vector<T> table(bytes <= kLargest ? bytes / sizeof(T) : 0);
  const std::size_t size = table.size() * sizeof(T);
  if (pread(file, table.data(), size, static_cast<off_t>(offset)) != static_cast<ssize_t>(size))
    table.clear();
  return table;
}

/// Reads the file, since loading each of a program's libraries to ask would run their code.
bool defines(const std::string& path, std::string_view function) {
  const posix::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const auto header = readTable<ElfW(Ehdr)>(file.get(), 0, sizeof(ElfW(Ehdr)));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      header[0].e_shentsize != sizeof(ElfW(Shdr)))
    return false;
  const auto sections =
      readTable<ElfW(Shdr)>(file.get(), header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
  for (const auto& section : sections) {
    if (section.sh_type != SHT_DYNSYM || section.sh_link >= sections.size()) continue;
    const auto& strings = sections[section.sh_link];
    auto names = readTable<char>(file.get(), strings.sh_offset, strings.sh_size);
    names.push_back('\0');
    for (const auto& symbol : readTable<ElfW(Sym)>(file.get(), section.sh_offset, section.sh_size))
      if (symbol.st_shndx != SHN_UNDEF && symbol.st_name < names.size() &&
          &names[symbol.st_name] == function)
        return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> candidateLibraries(const std::vector<std::string>& loaded) {
  std::vector<std::string> candidates;
  for (const std::string& path : loaded)
    if (defines(path, "clGetPlatformIDs")) candidates.push_back(path);
  // A program that has loaded a vendor's library before its first call means to call it directly.
  std::stable_partition(candidates.begin(), candidates.end(), [](const std::string& path) {
    return path.find("/libOpenCL") == std::string::npos;
  });
  const char* chosen = std::getenv(wire::kRealLibraryVariable);
  if (chosen != nullptr && *chosen != '\0') candidates.emplace_back(chosen);
  candidates.insert(candidates.end(),
                    {"libOpenCL.so.1", "libOpenCL.so", "libGLES_mali.so", "libmali.so"});
  return candidates;
}

}  // namespace bufscope::probe
