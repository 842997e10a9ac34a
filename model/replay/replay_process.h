#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "capture/posix/files.h"
#include "model/replay/job.h"

namespace bufscope {

/// A helper program that runs launches from anyone's file. A crash or a hang costs one launch.
class ReplayProcess {
 public:
  /// Throws Error if it cannot start, with what it says. Otherwise it greets with a few words.
  explicit ReplayProcess(std::vector<std::string> command, std::function<bool()> isToStop = {});
  ReplayProcess(const ReplayProcess&) = delete;
  ~ReplayProcess() { end(); }

  const std::string& greeting() const { return greeting_; }
  /// Its working directory, emptied for the next job.
  const std::filesystem::path& clearFolder() const;
  /// Gives the helper's answer. Throws NotReplayable.
  std::string run(const std::string& request, std::chrono::milliseconds limit);
  /// The next job gets a new process.
  int end();

 private:
  void start();
  std::string answer(std::chrono::milliseconds limit);

  std::vector<std::string> command_;
  std::function<bool()> isToStop_;
  posix::TemporaryDirectory folder_;
  posix::Descriptor socket_;
  pid_t child_ = 0;
  std::string greeting_;
};

}  // namespace bufscope
