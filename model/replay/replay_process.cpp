#include "model/replay/replay_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <csignal>

#include "capture/posix/spawn.h"
#include "model/data/wording.h"
#include "model/replay/job_layout.h"

namespace bufscope {

ReplayProcess::ReplayProcess(std::vector<std::string> command, std::function<bool()> isToStop)
    : command_(std::move(command)), isToStop_(std::move(isToStop)) {
  start();
}

void ReplayProcess::start() {
  auto [ours, theirs] = posix::makeSocketPair();
  const posix::Descriptor nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
  child_ = posix::spawn(command_, {.descriptors = {{nowhere.get(), STDIN_FILENO},
                                                   {nowhere.get(), STDOUT_FILENO},
                                                   {nowhere.get(), STDERR_FILENO},
                                                   {theirs.get(), kHelperSocket}},
                                   .directory = folder_.path(),
                                   .detached = true});
  theirs.reset();
  socket_ = std::move(ours);
  try {
    greeting_ = answer(std::chrono::minutes(1));
  } catch (const NotReplayable& failure) {
    end();
    throw Error(fmt::format("cannot replay: {}", failure.what()));
  }
}

int ReplayProcess::end() {
  if (child_ == 0) return 0;
  kill(-child_, SIGKILL);
  socket_.reset();
  return posix::waitFor(std::exchange(child_, 0));
}

const std::filesystem::path& ReplayProcess::clearFolder() const {
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
    std::filesystem::remove_all(entry.path());
  return folder_.path();
}

std::string ReplayProcess::answer(std::chrono::milliseconds limit) {
  constexpr int kPollMilliseconds = 50;
  const auto start = std::chrono::steady_clock::now();
  for (pollfd waiting{socket_.get(), POLLIN}; poll(&waiting, 1, kPollMilliseconds) <= 0;) {
    const bool isStopped = isToStop_ && isToStop_();
    if (!isStopped && std::chrono::steady_clock::now() - start < limit) continue;
    end();
    throw NotReplayable(isStopped ? "the analysis was stopped"
                                  : "it did not end within " +
                                        durationText(std::chrono::nanoseconds(limit).count()));
  }
  const std::string message = receiveMessage(socket_.get()).value_or("");
  if (message.empty()) throw NotReplayable("its process ended with " + helperEndText(end()));
  if (message.front() != static_cast<char>(Outcome::Done)) throw NotReplayable(message.substr(1));
  return message.substr(1);
}

std::string ReplayProcess::run(const std::string& request, std::chrono::milliseconds limit) {
  if (child_ == 0) start();
  sendMessage(socket_.get(), request);
  return answer(limit);
}

}  // namespace bufscope
