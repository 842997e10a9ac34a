#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bufscope::agent {

struct IncludedFile {
  std::string path;
  std::string contents;
};

/// Every file that an #include of these texts may mean, and those that they include in turn. It
/// does not know which lines are compiled, and stops once it has more than wire::kMaxProgramBytes.
std::vector<IncludedFile> findIncludes(const std::vector<std::string_view>& texts,
                                       std::string_view options, const std::string& directory);

}  // namespace bufscope::agent
