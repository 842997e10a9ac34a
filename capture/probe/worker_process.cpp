#include "capture/probe/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "capture/posix/spawn.h"
#include "capture/probe/worker.h"

namespace bufscope::probe {
namespace {

constexpr int kPollMilliseconds = 10;

[[noreturn]] void becomeWorker(const std::vector<std::string>& command, const DriverSetup& setup,
                               int answers) {
  // In a session of its own it gets no Ctrl+C, and whatever the driver starts can be ended with it.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  // First out of the way: the pipe may have one of the numbers that are about to be taken.
  const int moved = fcntl(answers, F_DUPFD_CLOEXEC, kAnswerDescriptor + 1);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, standard);
  dup2(moved, kAnswerDescriptor);
  // For relative paths in the environment. The folder may be gone, and seldom matters.
  [[maybe_unused]] const int entered = chdir(setup.directory.c_str());
  execve("/proc/self/exe", posix::pointersTo(command).data(),
         posix::pointersTo(setup.environment).data());
  _exit(kUnusableStatus);
}

}  // namespace

WorkerProcess::WorkerProcess(std::vector<std::string> arguments, const DriverSetup& setup) {
  arguments.insert(arguments.begin(), {"bufscope-target", std::string(kWorkerCommand)});
  arguments.insert(arguments.end(), setup.libraries.begin(), setup.libraries.end());
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  answers_ = posix::Descriptor(ends[0]);
  const posix::Descriptor theirs(ends[1]);
  pid_ = fork();
  if (pid_ == 0) becomeWorker(arguments, setup, theirs.get());
}

WorkerProcess::~WorkerProcess() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  kill(-pid_, SIGKILL);
  // One that is stuck inside a kernel driver cannot be killed, and is left behind.
  for (int tries = 0; tries < 100 && waitpid(pid_, nullptr, WNOHANG) == 0; ++tries)
    poll(nullptr, 0, kPollMilliseconds);
}

std::string WorkerProcess::receive(std::size_t most) {
  pollfd input{answers_.get(), POLLIN, 0};
  if (poll(&input, 1, kPollMilliseconds) <= 0) return "";
  std::string bytes(most, '\0');
  bytes.resize(std::max<ssize_t>(read(answers_.get(), bytes.data(), most), 0));
  if (bytes.empty()) answers_.reset();
  return bytes;
}

// It is not reaped here, so that its number stays ours.
std::optional<WorkerProcess::Exit> WorkerProcess::exit() const {
  siginfo_t info{};
  if (pid_ <= 0 || waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
    return Exit::GaveUp;
  if (info.si_pid == 0) return std::nullopt;
  if (info.si_code != CLD_EXITED) return Exit::Crashed;
  if (info.si_status == 0) return Exit::Done;
  return info.si_status == kUnusableStatus ? Exit::GaveUp : Exit::Crashed;
}

}  // namespace bufscope::probe
