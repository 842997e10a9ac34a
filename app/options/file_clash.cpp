#include "app/options/file_clash.h"

#include <fmt/format.h>

#include <filesystem>

namespace bufscope {
namespace {

namespace fs = std::filesystem;

struct NamedFile {
  std::string_view role;
  std::string path;
};

/// A terminal, a pipe or /dev/null loses nothing by being named twice.
bool areOneFile(const fs::path& first, const fs::path& second) {
  std::error_code error;
  if (first.empty() || second.empty()) return false;
  if (fs::exists(first, error))
    return fs::is_regular_file(first, error) && fs::equivalent(first, second, error);
  const fs::path place = fs::weakly_canonical(fs::absolute(first), error);
  return !error && place == fs::weakly_canonical(fs::absolute(second), error);
}

}  // namespace

std::optional<std::string> findFileClash(const Invocation& invocation) {
  const ReportOptions& report = invocation.report;
  std::vector<NamedFile> taken{{"the session", invocation.session},
                               {"the session", invocation.baseline}};
  for (const std::string& file : report.suppressionFiles)
    taken.push_back({"the suppression file", file});
  // A name without a slash is looked up in PATH.
  const std::vector<std::string>& command = invocation.record.command;
  taken.push_back({"the token file", invocation.record.remote.tokenFile});
  if (!command.empty() && !invocation.record.remote.isSet() &&
      command.front().find('/') != std::string::npos)
    taken.push_back({"the program", command.front()});

  const auto firstOutput = taken.size();
  taken.push_back({"-o", invocation.output});
  taken.push_back({"--report-file", report.file});
  taken.push_back({"--generate-suppressions", report.generatedSuppressions});
  for (std::size_t output = firstOutput; output < taken.size(); ++output) {
    for (std::size_t other = 0; other < output; ++other) {
      if (!areOneFile(taken[output].path, taken[other].path)) continue;
      return fmt::format("{} would overwrite {} {}; name another file", taken[output].role,
                         taken[other].role, taken[other].path);
    }
  }
  return std::nullopt;
}

}  // namespace bufscope
