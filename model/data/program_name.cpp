#include "model/data/program_name.h"

#include <algorithm>

#include "model/data/wording.h"

namespace bufscope {
namespace {

struct Launcher {
  std::string_view name;
  /// The options whose value is the next word, between spaces. Numbers are skipped anyway.
  std::string_view takingValues;
  std::string_view takingCode;  ///< After these comes no program's name.
};

constexpr Launcher kLaunchers[] = {
    {"bash", " -o ", " -c "},
    {"chrt"},
    {"dash", " -o ", " -c "},
    {"env", " -u -C --unset --chdir ", " -S "},
    {"ionice", " -c --class "},
    {"java", " -cp -classpath "},
    {"julia", "", " -e "},
    {"mpiexec", " -x -H -host --host --hostfile "},
    {"mpirun", " -x -H -host --host --hostfile "},
    {"nice"},
    {"node", "", " -e "},
    {"nohup"},
    {"numactl"},
    {"python", " -W -X ", " -c "},
    {"setsid"},
    {"sh", " -o ", " -c "},
    {"stdbuf", " -i -o -e "},
    {"sudo", " -u -g -D --user --group "},
    {"taskset"},
    {"time", " -o -f "},
    {"timeout", " -s --signal "},
    {"xvfb-run", " -s -e -f "},
    {"zsh", " -o ", " -c "},
};

const Launcher* launcherNamed(std::string_view word) {
  std::string_view name = baseName(word);
  if (name.starts_with("python") && name.find_first_not_of("0123456789.t", 6) == name.npos)
    name = "python";
  const auto* found = std::ranges::find(kLaunchers, name, &Launcher::name);
  return found != std::end(kLaunchers) ? found : nullptr;
}

bool isAmong(const std::string& option, std::string_view options) {
  return options.find(' ' + option + ' ') != options.npos;
}

/// An option, a variable, a time such as 10s, or processors such as 0-3 and 0xf.
bool isSetting(std::string_view word) {
  if (word.starts_with('-') || word.starts_with("0x") || word.find('=') < word.find('/'))
    return true;
  const std::size_t rest = word.find_first_not_of("0123456789.,-");
  return rest == word.npos ||
         (rest > 0 && rest + 1 == word.size() && word.find_first_of("smhd") == rest);
}

}  // namespace

bool isLauncher(std::string_view word) { return launcherNamed(word) != nullptr; }

std::size_t programPosition(const std::vector<std::string>& command) {
  std::size_t program = 0;
  for (std::size_t next = 1; next < command.size(); ++next) {
    const Launcher* launcher = launcherNamed(command[program]);
    if (launcher == nullptr || isAmong(command[next], launcher->takingCode)) break;
    if (isAmong(command[next], launcher->takingValues))
      ++next;
    else if (!isSetting(command[next]))
      program = next;
  }
  return program;
}

std::string programName(const std::vector<std::string>& command) {
  return command.empty() ? "" : std::string(baseName(command[programPosition(command)]));
}

}  // namespace bufscope
