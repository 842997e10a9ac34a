#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/posix/files.h"
#include "capture/probe/driver_setup.h"

namespace bufscope::probe {

/// A worker, seen from outside. It is killed when this goes.
class WorkerProcess {
 public:
  enum class Exit { Done, GaveUp, Crashed };

  /// The libraries of `setup` are added to `arguments`.
  WorkerProcess(std::vector<std::string> arguments, const DriverSetup& setup);
  WorkerProcess(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Waits for a moment, and gives up to `most` bytes of what it has sent.
  std::string receive(std::size_t most);
  /// Set once it has gone. Ask this first, so that what it sent just before is not lost.
  std::optional<Exit> exit() const;

 private:
  pid_t pid_ = -1;
  posix::Descriptor answers_;
};

}  // namespace bufscope::probe
