#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

namespace bufscope::test {
namespace {

template <typename Condition>
bool eventually(std::chrono::seconds patience, Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace

Child::Child(const Words& command, const Environment& environment,
             const std::filesystem::path& directory) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  pid_ = fork();
  if (pid_ < 0) posix::throwErrno("cannot fork");
  if (pid_ > 0) return;

  setsid();
  const rlimit noCores{0, 0};
  setrlimit(RLIMIT_CORE, &noCores);
  // A test runner that was started in the background ignores these.
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGQUIT, SIG_DFL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open((logs_.path() / "out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(open((logs_.path() / "err").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
  for (const auto& [name, value] : environment)
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
  if (directory.empty() || chdir(directory.c_str()) == 0) execvp(arguments[0], arguments.data());
  _exit(127);
}

Child::~Child() {
  if (pid_ > 0) wait(std::chrono::seconds(0));
}

bool Child::waitForOutput(const std::string& text) const {
  return eventually(std::chrono::seconds(60),
                    [&] { return readFile(logs_.path() / "out").find(text) != std::string::npos; });
}

Outcome Child::wait(std::chrono::seconds patience) {
  // Not reaped yet, so that the group's id cannot have passed to another process.
  eventually(patience, [this] {
    siginfo_t info{};
    return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  });
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          readFile(logs_.path() / "out"), readFile(logs_.path() / "err")};
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string readFile(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

void writeFile(const std::filesystem::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

}  // namespace bufscope::test
