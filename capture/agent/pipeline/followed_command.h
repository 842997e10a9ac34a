#pragma once

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Takes one enqueue through the checkers. Made before the call is forwarded.
class FollowedCommand {
 public:
  FollowedCommand(Call& call, cl_command_queue queue, const QueueTraits& traits);

  /// Whether answered() must be given the command's event, though the program wants none.
  bool needsEvent() const { return enqueue_.needsEvent; }
  void answered(cl_event event);

 private:
  void begin(cl_command_queue queue);
  void closeMappedRegion();
  void applyEdits(std::size_t programsWaits);
  void addMappedRegion();
  void accept(bool forSure);
  bool isDoneForSure() const;

  Call& call_;
  Enqueue enqueue_;
};

}  // namespace bufscope::agent
