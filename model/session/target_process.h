#pragma once

#include <sys/types.h>

#include <cstdint>

#include "capture/posix/files.h"
#include "model/session/recording.h"

namespace bufscope {

std::filesystem::path findTarget();

/// A local bufscope-target, which runs the program and streams to this process.
class TargetProcess {
 public:
  explicit TargetProcess(const RecordOptions& options);
  TargetProcess(const TargetProcess&) = delete;
  ~TargetProcess();

  int stream() const { return socket_.get(); }
  /// Safe in a signal handler.
  void request(std::uint8_t what) const;
  /// Waits until it has ended, which is after the program has.
  void wait();

 private:
  posix::Descriptor socket_;
  pid_t pid_ = 0;
};

}  // namespace bufscope
