#include "model/session/target_process.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>

#include "capture/wire/stream_format.h"

namespace bufscope {

std::filesystem::path findTarget() {
  const char* chosen = std::getenv("BUFSCOPE_TARGET");
  return chosen != nullptr ? chosen : posix::programDirectory() / "bufscope-target";
}

TargetProcess::TargetProcess(const RecordOptions& options) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    posix::throwErrno("cannot make a socket");
  socket_ = posix::Descriptor(ends[0]);
  const posix::Descriptor theirs(ends[1]);

  std::vector<std::string> words{findTarget(), "record", "--stream-fd",
                                 std::to_string(theirs.get())};
  words.insert(words.end(), options.captureArguments.begin(), options.captureArguments.end());
  words.emplace_back("--");
  words.insert(words.end(), options.command.begin(), options.command.end());
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), theirs.get());  // Lets it be inherited.
  const int failure =
      posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) posix::throwErrno("cannot run " + words[0]);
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
