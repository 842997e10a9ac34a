#include "capture/target/signals.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

namespace bufscope::target {
namespace {

/// Answers each signal number with whether that signal is pending, and clears it.
[[noreturn]] void beWitness(int questions) {
  // Under another name, so that `pkill bufscope` does not look like a signal to the group.
  prctl(PR_SET_NAME, "signal-witness");
  for (char signal = 0; posix::readUpTo(questions, &signal, 1) == 1;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    const timespec noWait{};
    const char pending = sigtimedwait(&asked, nullptr, &noWait) == signal ? 1 : 0;
    posix::writeAll(questions, {&pending, 1});
  }
  _exit(0);
}

}  // namespace

Signals::Signals() {
  // An inherited SIG_IGN would throw the program's exit status away.
  struct sigaction byDefault {};
  sigaction(SIGCHLD, &byDefault, &originalChildAction_);

  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
    sigaddset(&taken, signal);
  descriptor_ = posix::Descriptor(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor_) posix::throwErrno("cannot watch for signals");
  // With these blocked, a write fails instead.
  sigaddset(&taken, SIGPIPE);
  sigaddset(&taken, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &taken, &originalMask_);
  startWitness();
}

Signals::~Signals() {
  if (witness_ <= 0) return;
  kill(witness_, SIGKILL);
  waitpid(witness_, nullptr, 0);
}

void Signals::startWitness() {
  auto [ours, theirs] = posix::makeSocketPair();
  toWitness_ = std::move(ours);
  witness_ = fork();
  if (witness_ != 0) return;
  toWitness_.reset();
  beWitness(theirs.get());
}

std::optional<int> Signals::next() {
  signalfd_siginfo info{};
  if (read(descriptor_.get(), &info, sizeof info) != sizeof info) return std::nullopt;
  return static_cast<int>(info.ssi_signo);
}

bool Signals::wentToGroup(int signal) {
  char byte = static_cast<char>(signal);
  return posix::writeAll(toWitness_.get(), {&byte, 1}) &&
         posix::readUpTo(toWitness_.get(), &byte, 1) == 1 && byte == 1;
}

void Signals::restore() const {
  sigaction(SIGCHLD, &originalChildAction_, nullptr);
  sigprocmask(SIG_SETMASK, &originalMask_, nullptr);
}

}  // namespace bufscope::target
