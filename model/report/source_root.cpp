#include "model/report/source_root.h"

#include <algorithm>

namespace bufscope {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path : real;
}

std::optional<fs::path> gitRootAbove(fs::path folder) {
  // In a worktree or a submodule, .git is a file.
  for (; !isThere(folder / ".git"); folder = folder.parent_path())
    if (!folder.has_relative_path()) return std::nullopt;
  return folder;
}

std::optional<std::string> within(const fs::path& root, const fs::path& file) {
  const fs::path relative = file.lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return relative.string();
}

/// The longest end of `file` that names a file under `root`.
std::optional<std::string> endUnder(const fs::path& root, const fs::path& file) {
  std::optional<std::string> longest;
  fs::path end;
  for (fs::path rest = file; rest.has_relative_path() && rest.filename() != "..";
       rest = rest.parent_path()) {
    end = end.empty() ? rest.filename() : rest.filename() / end;
    if (isThere(root / end)) longest = end.string();
  }
  return longest;
}

std::optional<std::string> locate(const fs::path& root, const std::string& name) {
  const fs::path file = fs::path(name).lexically_normal();
  // -fdebug-prefix-map leaves relative paths.
  if (file.is_relative()) {
    const auto found = endUnder(root, file);
    return found ? found : within(root, (root / file).lexically_normal());
  }
  if (auto inside = within(root, file)) return inside;
  if (auto inside = within(root, resolved(file))) return inside;
  if (!isThere(file)) return endUnder(root, file);
  const auto checkout = gitRootAbove(file.parent_path());
  const auto inside = checkout ? within(*checkout, file) : std::nullopt;
  return inside && isThere(root / *inside) ? inside : std::nullopt;
}

fs::path guessRoot(const Report& report) {
  std::vector<std::string> files;
  const auto add = [&](const Finding& finding) {
    const Frame* frame = report.location(finding.stack);
    if (frame != nullptr && !frame->file.empty()) files.push_back(frame->file);
  };
  for (const Finding& finding : report.findings) add(finding);
  for (const SuppressedFinding& each : report.suppressed) add(each.finding);

  // The working directory's comes first, so that a file in a submodule gets its whole path.
  const auto here = gitRootAbove(fs::current_path());
  if (here && std::ranges::any_of(files, [&here](const std::string& file) {
        return locate(*here, file).has_value();
      }))
    return *here;
  for (const std::string& file : files) {
    if (!file.starts_with('/')) continue;
    if (const auto above = gitRootAbove(resolved(file).parent_path())) return *above;
  }
  return here.value_or(fs::current_path());
}

}  // namespace

SourceRoot::SourceRoot(const Report& report, const fs::path& chosen)
    : path_(chosen.empty() ? guessRoot(report) : fs::canonical(chosen)) {}

const std::optional<std::string>& SourceRoot::relative(const std::string& file) const {
  const auto [entry, isNew] = known_.try_emplace(file);
  if (isNew && !file.empty()) entry->second = locate(path_, file);
  return entry->second;
}

}  // namespace bufscope
