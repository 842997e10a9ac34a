#include "capture/target/program.h"

#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "capture/posix/spawn.h"

namespace bufscope::target {

pid_t startProgram(const std::vector<std::string>& command,
                   const std::map<std::string, std::string>& variables, const Signals& signals,
                   const OutputTap& output) {
  const std::vector<char*> arguments = posix::pointersTo(command);
  const std::string refusal = "cannot run " + command.front();
  auto [failures, writeEnd] = posix::makePipe();

  const pid_t child = fork();
  if (child < 0) posix::throwErrno(refusal);
  if (child == 0) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    // A service manager addresses its sockets and its watchdog to the process that it started.
    for (const char* name : {"LISTEN_PID", "WATCHDOG_PID"})
      if (std::getenv(name) != nullptr) setenv(name, std::to_string(getpid()).c_str(), 1);
    signals.restore();
    output.redirect();
    execvp(arguments.front(), arguments.data());
    const int cause = errno;
    posix::writeAll(writeEnd.get(), {reinterpret_cast<const char*>(&cause), sizeof cause});
    _exit(127);
  }
  writeEnd.reset();
  int cause = 0;
  if (posix::readUpTo(failures.get(), &cause, sizeof cause) == 0) return child;
  waitpid(child, nullptr, 0);
  errno = cause;
  posix::throwErrno(refusal);
}

std::vector<pid_t> processesWithVariable(const std::string& assignment) {
  std::vector<pid_t> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid <= 0) continue;
    std::ifstream environment(entry.path() / "environ");
    for (std::string line; std::getline(environment, line, '\0');)
      if (line == assignment) found.push_back(pid);
  }
  return found;
}

}  // namespace bufscope::target
