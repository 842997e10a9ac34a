#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>

#include "capture/target/collector.h"

namespace bufscope::target {

/// Watches the processes that the program starts, and tells the stream of any that the agent cannot
/// follow: one of another word size, in a container, or behind a static or setuid launcher.
class Descendants {
 public:
  /// With `preloads`, the agent is in each followed process from its start.
  Descendants(pid_t program, const Collector& collector, StreamWriter& stream, bool preloads);

  /// Does nothing unless it is due.
  void look(std::uint64_t now);

 private:
  struct Known {
    bool isOurs = false;
    bool isSettled = false;  ///< It has connected, or has been told of.
    std::uint64_t firstSeen = 0;
    std::uint64_t lookAt = 0;
  };

  void listProcesses(std::uint64_t now);
  /// False if nothing is to be said of it yet.
  bool tellIfUnfollowed(pid_t pid);
  bool isCutOff(const std::string& folder) const;

  const Collector& collector_;
  StreamWriter& stream_;
  bool preloads_;
  std::map<pid_t, Known> known_;  ///< All processes of the machine.
  std::uint64_t nextLook_ = 0;
};

}  // namespace bufscope::target
