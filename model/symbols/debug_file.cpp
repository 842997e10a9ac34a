#include "model/symbols/debug_file.h"

#include <elfutils/libdwelf.h>

#include <filesystem>
#include <string_view>
#include <vector>

namespace bufscope {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> debugLinkDirectories(const ElfFile& binary,
                                           std::span<const std::string> roots) {
  std::vector<fs::path> directories;
  // With /lib a link to /usr/lib, a package may have used either name.
  for (const fs::path& home :
       {fs::path(binary.path()).parent_path(), fs::path(realDirectoryOf(binary))}) {
    directories.push_back(home);
    directories.push_back(home / ".debug");
    for (const std::string& root : roots) directories.push_back(root / home.relative_path());
  }
  return directories;
}

}  // namespace

bool isBuildId(const std::string& text) {
  return text.size() >= 4 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::unique_ptr<ElfFile> openBuild(const std::string& path, const std::string& buildId) {
  std::unique_ptr<ElfFile> file = ElfFile::open(path);
  if (file && file->buildId() != buildId) file.reset();
  return file;
}

std::unique_ptr<ElfFile> findByBuildId(const std::string& buildId,
                                       std::span<const std::string> roots) {
  if (!isBuildId(buildId)) return nullptr;
  const std::string name =
      "/.build-id/" + buildId.substr(0, 2) + "/" + buildId.substr(2) + ".debug";
  for (const std::string& root : roots) {
    if (auto file = openBuild(root + name, buildId)) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> findDebugFile(const ElfFile& binary, std::span<const std::string> roots) {
  const std::string buildId = binary.buildId();
  if (auto file = findByBuildId(buildId, roots)) return file;

  GElf_Word checksum = 0;
  const char* name = dwelf_elf_gnu_debuglink(binary.handle(), &checksum);
  if (!name) return nullptr;
  for (const fs::path& directory : debugLinkDirectories(binary, roots)) {
    auto file = openBuild(directory / name, buildId);
    if (!file || !file->hasDebugInfo()) continue;
    if (!buildId.empty() || file->checksum() == checksum) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> findSharedDebugFile(const ElfFile& user, const std::string& name,
                                             const std::string& buildId,
                                             std::span<const std::string> roots) {
  if (auto file = findByBuildId(buildId, roots)) return file;
  if (auto file = openBuild(fs::path(realDirectoryOf(user)) / name, buildId)) return file;
  // Distributions name it by its installed path, which another root stands in for.
  constexpr std::string_view kInstalledRoot = "/usr/lib/debug";
  if (!name.starts_with(kInstalledRoot)) return nullptr;
  for (const std::string& root : roots) {
    if (auto file = openBuild(root + name.substr(kInstalledRoot.size()), buildId)) return file;
  }
  return nullptr;
}

std::string realDirectoryOf(const ElfFile& file) {
  std::error_code error;
  const fs::path real = fs::canonical(file.path(), error);
  return (error ? fs::path(file.path()) : real).parent_path();
}

}  // namespace bufscope
