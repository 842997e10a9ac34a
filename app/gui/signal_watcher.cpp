#include "app/gui/signal_watcher.h"

#include <fcntl.h>
#include <unistd.h>

#include <QSocketNotifier>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include "model/data/error.h"

namespace bufscope {
namespace {

struct Notice {
  int signal;
  int relayed;
};

std::atomic<Recording*> relayTarget = nullptr;
std::atomic<int> runningHandlers = 0;
std::array<int, 2> noticePipe{-1, -1};

void handle(int signal) {
  const int savedErrno = errno;
  ++runningHandlers;
  Recording* recording = relayTarget;
  if (recording) recording->relaySignal(signal);
  --runningHandlers;
  const Notice notice{signal, recording != nullptr};
  // A full pipe already holds enough notices.
  [[maybe_unused]] const ssize_t written = write(noticePipe[1], &notice, sizeof notice);
  errno = savedErrno;
}

}  // namespace

void SignalWatcher::installHandlers() {
  if (noticePipe[0] >= 0) return;
  if (pipe2(noticePipe.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    throw Error("cannot watch for signals: too many files are open");
  struct sigaction action = {};
  action.sa_handler = handle;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

SignalWatcher::SignalWatcher() {
  installHandlers();
  auto* notifier = new QSocketNotifier(noticePipe[0], QSocketNotifier::Read, this);
  connect(notifier, &QSocketNotifier::activated, this, [this] {
    Notice notice{};
    while (read(noticePipe[0], &notice, sizeof notice) == sizeof notice)
      emit received(notice.signal, notice.relayed != 0);
  });
}

void SignalWatcher::relayTo(Recording* recording) {
  relayTarget = recording;
  // A handler on another thread may still hold the last one, which is about to be destroyed.
  while (runningHandlers > 0) std::this_thread::yield();
}

}  // namespace bufscope
