#include "model/session/target_process.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>

#include "capture/posix/spawn.h"
#include "capture/wire/stream_format.h"

namespace bufscope {

std::filesystem::path findTarget() {
  const char* chosen = std::getenv("BUFSCOPE_TARGET");
  return chosen != nullptr ? std::filesystem::absolute(chosen)
                           : posix::programDirectory() / "bufscope-target";
}

TargetProcess::TargetProcess(const RecordOptions& options) {
  auto [ours, theirs] = posix::makeSocketPair();
  socket_ = std::move(ours);
  std::vector<std::string> words{findTarget(), "record", "--stream-fd",
                                 std::to_string(theirs.get())};
  if (options.keepsOutput) words.insert(words.end(), {"--take-output", "terminal"});
  words.insert(words.end(), options.captureArguments.begin(), options.captureArguments.end());
  words.emplace_back("--");
  words.insert(words.end(), options.command.begin(), options.command.end());
  pid_ = posix::spawn(words, {.descriptors = {{theirs.get(), theirs.get()}},
                              .directory = options.directory,
                              .environment = options.environment,
                              .detached = options.keepsOutput});
}

TargetProcess::~TargetProcess() {
  if (pid_ == 0) return;
  request(wire::kStopRequest);
  socket_.reset();
  wait();
}

void TargetProcess::request(std::uint8_t what) const {
  const int saved = errno;
  send(socket_.get(), &what, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  errno = saved;
}

void TargetProcess::wait() {
  if (pid_ != 0) TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  pid_ = 0;
}

}  // namespace bufscope
