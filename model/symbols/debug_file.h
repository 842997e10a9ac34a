#pragma once

#include <memory>
#include <span>
#include <string>

#include "model/symbols/elf_file.h"

namespace bufscope {

/// Whether it is fit to be part of a file's name.
bool isBuildId(const std::string& text);

// Each search checks that the file it finds belongs to the right build, and gives null otherwise.

std::unique_ptr<ElfFile> openBuild(const std::string& path, const std::string& buildId);

/// ROOT/.build-id/ab/cdef.debug.
std::unique_ptr<ElfFile> findByBuildId(const std::string& buildId,
                                       std::span<const std::string> roots);

/// The debug information split off from `binary`: by build id, then by its .gnu_debuglink.
std::unique_ptr<ElfFile> findDebugFile(const ElfFile& binary, std::span<const std::string> roots);

/// The file into which dwz moved what `user` shares with other debug files.
std::unique_ptr<ElfFile> findSharedDebugFile(const ElfFile& user, const std::string& name,
                                             const std::string& buildId,
                                             std::span<const std::string> roots);

/// The directory that holds `file`, with symbolic links resolved.
std::string realDirectoryOf(const ElfFile& file);

}  // namespace bufscope
