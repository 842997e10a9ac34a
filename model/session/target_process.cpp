#include "model/session/target_process.h"

#include "capture/posix/spawn.h"
#include "capture/wire/stream_format.h"
#include "model/remote/bundle.h"

namespace bufscope {

TargetProcess::TargetProcess(const RecordOptions& options) {
  auto [ours, theirs] = posix::makeSocketPair();
  socket_ = std::move(ours);
  std::vector<std::string> words{findTarget(), "record", "--stream-fd",
                                 std::to_string(theirs.get())};
  if (options.keepsOutput) words.insert(words.end(), {"--take-output", "terminal"});
  for (std::string& word : options.capture.arguments()) words.push_back(std::move(word));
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
  posix::waitFor(pid_);
}

void TargetProcess::noteDetached() { posix::reapLater(std::exchange(pid_, 0)); }

std::string TargetProcess::finish() {
  if (pid_ != 0) posix::waitFor(std::exchange(pid_, 0));
  return {};
}

}  // namespace bufscope
