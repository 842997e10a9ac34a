#include "model/session/temporary_session.h"

#include <fcntl.h>

#include <array>
#include <atomic>
#include <csignal>

namespace bufscope {
namespace {

/// The session, and what SQLite may put beside it.
constexpr std::array kTemporaryFiles{"session.bufscope", "session.bufscope-wal",
                                     "session.bufscope-shm", "session.bufscope-journal"};

std::array<std::atomic<const char*>, 16> temporaryFolders;
pid_t owningProcess = 0;

void removeAndEnd(int signal) {
  for (std::atomic<const char*>& slot : temporaryFolders) {
    const char* folder = slot.exchange(nullptr);
    if (folder == nullptr || getpid() != owningProcess) continue;
    const posix::Descriptor inside(open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC));
    for (const char* file : kTemporaryFiles) unlinkat(inside.get(), file, 0);
    rmdir(folder);
  }
  // Only now, since `timeout` sends its signal twice.
  std::signal(signal, SIG_DFL);
  raise(signal);
}

void replaceFolder(const char* before, const char* after) {
  for (std::atomic<const char*>& slot : temporaryFolders)
    if (const char* expected = before; slot.compare_exchange_strong(expected, after)) return;
}

}  // namespace

TemporarySession::TemporarySession() { replaceFolder(nullptr, directory_.path().c_str()); }

TemporarySession::~TemporarySession() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_.path(), ignored);
  replaceFolder(directory_.path().c_str(), nullptr);
}

std::filesystem::path TemporarySession::file() const {
  return directory_.path() / kTemporaryFiles.front();
}

void TemporarySession::removeOnSignals() {
  owningProcess = getpid();
  struct sigaction action {};
  action.sa_handler = removeAndEnd;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGXFSZ}) {
    struct sigaction previous {};
    sigaction(signal, nullptr, &previous);
    if (previous.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
}

}  // namespace bufscope
