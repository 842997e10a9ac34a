#pragma once

#include <optional>

#include "capture/agent/emulate/emulated_command.h"
#include "capture/agent/watch/readbacks.h"

namespace bufscope::agent {

/// Takes one enqueue through the content checks and the emulation. Made before the call is
/// forwarded.
class FollowedCommand {
 public:
  FollowedCommand(Call& call, cl_command_queue queue, const QueueTraits& traits);

  /// Whether answered() must be given the command's event, though the program wants none.
  bool needsEvent() const;
  void answered(cl_event event);

 private:
  void begin(cl_command_queue queue, const std::vector<cl_event>& waits);
  void openWindow();
  void accept(cl_event event, const Readbacks& reading, bool forSure);
  bool isDoneForSure(cl_event event) const;

  Call& call_;
  const QueueTraits& traits_;
  CommandPtr command_;
  std::optional<EmulatedCommand> emulated_;
  Readbacks readbacks_;
  std::vector<cl_event> waits_;
  std::vector<cl_event> readsBefore_;
};

}  // namespace bufscope::agent
