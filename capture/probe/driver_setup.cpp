#include "capture/probe/driver_setup.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "capture/wire/handshake.h"

namespace bufscope::probe {
namespace {

bool isAgent(std::string_view path) {
  return path.find("/libbufscope-") != std::string_view::npos ||
         path.find("/bufscope/drop-in") != std::string_view::npos ||
         path.ends_with("/agent/drop-in");
}

/// From a list with colons.
std::string withoutAgent(const std::string& list) {
  std::istringstream entries(list);
  std::string kept;
  for (std::string entry; std::getline(entries, entry, ':');)
    if (!isAgent(entry)) kept += ":" + entry;
  return kept.empty() ? kept : kept.substr(1);
}

void addVariable(std::vector<std::string>& environment, const std::string& assignment) {
  const std::string name = assignment.substr(0, assignment.find('='));
  // Oclgrind would write the probe's log over the program's.
  if (name == assignment || name == wire::kChannelVariable || name == "OCLGRIND_LOG") return;
  if (name != "LD_PRELOAD" && name != "OPENCL_LAYERS" && name != "LD_LIBRARY_PATH")
    return environment.push_back(assignment);
  const std::string list = withoutAgent(assignment.substr(name.size() + 1));
  if (!list.empty()) environment.push_back(name + "=" + list);
}

std::vector<std::string> loadedFiles(const std::filesystem::path& maps) {
  std::vector<std::string> files;
  std::ifstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t slash = line.find('/');
    if (slash == std::string::npos || line.find(" r-xp ") > slash) continue;
    std::string path = line.substr(slash);
    if (!isAgent(path) && std::ranges::find(files, path) == files.end())
      files.push_back(std::move(path));
  }
  return files;
}

}  // namespace

DriverSetup driverSetupOf(pid_t process, uid_t owner) {
  DriverSetup setup;
  if (owner == geteuid()) {
    const std::filesystem::path folder = "/proc/" + std::to_string(process);
    std::ifstream variables(folder / "environ");
    for (std::string assignment; std::getline(variables, assignment, '\0');)
      addVariable(setup.environment, assignment);
    std::error_code ignored;
    setup.directory = std::filesystem::read_symlink(folder / "cwd", ignored);
    setup.libraries = loadedFiles(folder / "maps");
  }
  if (setup.environment.empty())
    for (char** variable = environ; *variable != nullptr; ++variable)
      addVariable(setup.environment, *variable);
  return setup;
}

}  // namespace bufscope::probe
