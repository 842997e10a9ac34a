#pragma once

#include <map>
#include <optional>

#include "model/symbols/elf_file.h"
#include "model/symbols/symbol_options.h"

namespace bufscope {

struct ModuleFiles {
  std::unique_ptr<ElfFile> binary;
  std::unique_ptr<ElfFile> separate;  ///< Its debug information, if that was split off.
};

/// Finds the very build that a capture names, and its sources, on this machine.
class ModuleFinder {
 public:
  explicit ModuleFinder(SymbolOptions options);

  ModuleFiles find(const ModuleImage& image);
  /// Where a file that debug information names lies here. Unchanged if no better place is known.
  std::string sourcePath(const std::string& file) const;
  const SymbolOptions& options() const { return options_; }
  /// Folders that are laid out like /usr/lib/debug.
  const std::vector<std::string>& debugRoots() const { return debugRoots_; }

 private:
  /// Keeps the file if it is this build and adds something. True once there is debug information.
  bool consider(const std::string& path, const ModuleImage& image, ModuleFiles& found) const;
  const std::multimap<std::string, std::string>& filesByName();

  SymbolOptions options_;
  std::vector<std::string> debugRoots_;
  std::optional<std::multimap<std::string, std::string>> filesByName_;
};

}  // namespace bufscope
