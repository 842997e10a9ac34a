#pragma once

#include <map>
#include <optional>
#include <string>

#include "capture/posix/files.h"
#include "capture/wire/checks.h"
#include "capture/wire/handshake.h"

namespace bufscope::target {

enum class WayIn { Auto, Preload, Layer, DropIn };

/// The environment variables that bring the agent into a program and its children. What the user
/// has set in them is kept.
class Injection {
 public:
  /// Throws std::runtime_error if the agent's files are missing.
  Injection(WayIn way, const std::string& channel, const std::string& channelPath,
            const std::string& deviceTimes, const std::string& profilingBehaviour,
            wire::Checks checks);

  const std::map<std::string, std::string>& variables() const { return variables_; }

 private:
  std::string agentFile(const char* name);
  void edit(wire::VariableEdit how, const char* variable, const std::string& entry);

  std::optional<posix::TemporaryDirectory> plainPath_;
  std::map<std::string, std::string> variables_;
};

}  // namespace bufscope::target
