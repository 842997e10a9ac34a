#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "model/report/report.h"

namespace bufscope {

/// The top of the user's repository, to which paths that leave this machine are made relative.
class SourceRoot {
 public:
  /// With an empty `chosen` it is the git root above the working directory if that holds a
  /// finding's file, else the one above such a file, and else the working directory.
  SourceRoot(const Report& report, const std::filesystem::path& chosen);

  const std::filesystem::path& path() const { return path_; }
  /// Empty for a file that is no part of the repository. The file may be in another checkout.
  const std::optional<std::string>& relative(const std::string& file) const;

 private:
  std::filesystem::path path_;
  mutable std::map<std::string, std::optional<std::string>> known_;
};

}  // namespace bufscope
