#pragma once

#include <poll.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "capture/posix/files.h"
#include "model/data/error.h"
#include "model/remote/remote_options.h"

namespace bufscope {

/// The board could not be reached this time.
class Unreachable : public Error {
 public:
  explicit Unreachable(const std::string& message, bool wasRefused = false)
      : Error(message), refused(wasRefused) {}

  bool refused;  ///< The machine is there, and nothing listens.
};

/// Makes connections to the server of one run.
class Dialer {
 public:
  /// Waits a moment for the descriptor, and says whether it is ready. Throws Error to give up.
  using Wait = std::function<bool(pollfd)>;

  virtual ~Dialer() = default;
  /// `starts` until the run is known to have begun. Throws Unreachable, or Error if trying again
  /// cannot help.
  virtual posix::Descriptor dial(bool starts, const Wait& wait) = 0;
  /// For a connection that closed before the board had said anything.
  virtual std::string explainSilence() = 0;
};

std::unique_ptr<Dialer> makeTcpDialer(const std::string& address);

struct SshLaunch {
  std::string destination;
  std::uint64_t run = 0;
  std::string token;
  std::string directory;
  std::vector<std::string> arguments;  ///< Of `bufscope-target serve`.
};
std::unique_ptr<Dialer> makeSshDialer(SshLaunch launch, LinkListener listener);

}  // namespace bufscope
