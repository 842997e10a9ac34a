#include "model/symbols/module_finder.h"

#include <filesystem>

#include "model/data/wording.h"
#include "model/symbols/debug_file.h"

namespace bufscope {

ModuleFinder::ModuleFinder(SymbolOptions options) : options_(std::move(options)) {
  for (const std::string& root : options_.sysroots)
    debugRoots_.insert(debugRoots_.end(), {root, root + "/usr/lib/debug"});
  debugRoots_.emplace_back("/usr/lib/debug");
}

const std::multimap<std::string, std::string>& ModuleFinder::filesByName() {
  namespace fs = std::filesystem;
  constexpr std::size_t kMaxEntries = 300'000;
  if (filesByName_) return *filesByName_;
  filesByName_.emplace();
  for (const std::string& root : options_.sysroots) {
    std::error_code error;
    fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                           error);
    for (std::size_t count = 0; !error && entry != fs::end(entry) && count < kMaxEntries;
         entry.increment(error), ++count) {
      const fs::path& path = entry->path();
      filesByName_->emplace(path.extension() == ".debug" ? path.stem() : path.filename(), path);
    }
  }
  return *filesByName_;
}

bool ModuleFinder::consider(const std::string& path, const ModuleImage& image,
                            ModuleFiles& found) const {
  auto file = openBuild(path, image.buildId);
  if (!file) return false;
  const bool hasOwn = file->hasDebugInfo();
  auto separate = hasOwn ? nullptr : findDebugFile(*file, debugRoots_);
  const bool suffices = hasOwn || separate;
  if (suffices || !found.binary) found = {std::move(file), std::move(separate)};
  return suffices;
}

ModuleFiles ModuleFinder::find(const ModuleImage& image) {
  ModuleFiles found;
  for (const std::string& root : options_.sysroots)
    if (consider(root + "/" + image.path, image, found)) return found;
  // With no build id, only the board's own file is sure to be the right one.
  const bool identified = !image.buildId.empty();
  const bool mayBeHere = identified || (!options_.fetch && !found.binary);
  if (mayBeHere && consider(image.path, image, found)) return found;
  if ((found.separate = findByBuildId(image.buildId, debugRoots_))) return found;
  if (identified) {
    const auto [first, last] = filesByName().equal_range(std::string(baseName(image.path)));
    for (auto named = first; named != last; ++named)
      if (consider(named->second, image, found)) return found;
  }
  if (!found.binary && options_.fetch) consider(options_.fetch(image), image, found);
  return found;
}

std::string ModuleFinder::sourcePath(const std::string& file) const {
  for (const auto& [from, to] : options_.sourceMaps) {
    const std::filesystem::path rest = std::filesystem::path(file).lexically_relative(from);
    if (!rest.empty() && *rest.begin() != "..") return (to / rest).lexically_normal();
  }
  std::error_code error;
  for (const std::string& root : options_.sysroots)
    if (file.starts_with('/') && !std::filesystem::exists(file, error) &&
        std::filesystem::exists(root + file, error))
      return root + file;
  return file;
}

}  // namespace bufscope
