#include "capture/agent/hooks/includes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <set>

#include "capture/wire/programs.h"

namespace bufscope::agent {
namespace {

/// It ends a file that includes itself by ever longer paths.
constexpr std::size_t kMostIncludedFiles = 1024;

std::string joinedPath(const std::string& folder, const std::string& name) {
  return name.starts_with('/') ? name : folder + '/' + name;
}

std::optional<std::string> contentsOf(const std::string& path) {
  // Merely opening a device or a pipe can have effects.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string contents(std::min<std::uint64_t>(status.st_size, wire::kMaxProgramBytes + 1), '\0');
  const ssize_t size = TEMP_FAILURE_RETRY(read(file, contents.data(), contents.size()));
  close(file);
  if (size != std::ssize(contents)) return std::nullopt;
  return contents;
}

}  // namespace

std::vector<IncludedFile> findIncludes(const std::vector<std::string_view>& texts,
                                       std::string_view options, const std::string& directory) {
  std::vector<std::string> folders{directory};
  for (const std::string& word : wire::splitBuildOptions(options))
    if (word.starts_with("-I")) folders.push_back(joinedPath(directory, word.substr(2)));

  std::vector<IncludedFile> files;
  std::set<std::string> tried;
  std::size_t bytes = 0;
  const auto addIncludesOf = [&](std::string_view text, const std::string& ownFolder) {
    folders.front() = ownFolder;
    for (const std::string_view name : wire::includedNames(text)) {
      for (const std::string& folder : folders) {
        std::string path = joinedPath(folder, std::string(name));
        if (files.size() == kMostIncludedFiles || bytes > wire::kMaxProgramBytes) return;
        auto contents = tried.insert(path).second ? contentsOf(path) : std::nullopt;
        if (!contents) continue;
        bytes += contents->size();
        files.push_back({std::move(path), std::move(*contents)});
      }
    }
  };
  folders.push_back(directory);
  for (const std::string_view text : texts) addIncludesOf(text, directory);
  for (std::size_t next = 0; next < files.size(); ++next)
    addIncludesOf(files[next].contents, files[next].path.substr(0, files[next].path.rfind('/')));
  return files;
}

}  // namespace bufscope::agent
