#pragma once

#include "capture/agent/emulate/deliveries.h"
#include "capture/agent/hooks/queues.h"

namespace bufscope::agent {

/// What --emulate noncoherent does to one enqueue. The driver still gets the very call, so errors,
/// events and counts are its own; only pointers and the wait list differ.
class EmulatedCommand {
 public:
  EmulatedCommand(Call& call, Command& command, const QueueTraits& queue)
      : call_(call), command_(command), queue_(queue) {}

  /// With the memory lock, before anything watches the command.
  void plan();
  /// Without it, before the call is forwarded. Adds to `waits`.
  void prepare(std::vector<cl_event>& waits);
  /// With it, once a map has returned: turns the driver's window into the program's.
  void replaceWindow(Window& window, const Rows& drivers);
  /// With it, once the driver has answered.
  void answered();

 private:
  void planRead();
  void planUnmap();
  void runErrandNow(const std::vector<cl_event>& waits);
  cl_event enqueueMarker(const std::vector<cl_event>& waits) const;

  Call& call_;
  Command& command_;
  const QueueTraits& queue_;
  Deliveries needed_;
  std::function<void()> upload_;
  std::shared_ptr<bool> refused_;
  bool uploadsInOrder_ = false;
  bool mayClearWindow_ = false;
  std::vector<GatePtr> gates_;
};

}  // namespace bufscope::agent
