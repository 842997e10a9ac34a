#pragma once

#include "capture/agent/checks/emulation/deliveries.h"
#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Null if the command brings nothing to the host, or its flight has ended.
DeliveryPtr deliveryOf(const Command& command);

/// What --emulate noncoherent does to one enqueue. The driver still gets the very call, so errors,
/// events and counts are its own; only pointers and the wait list differ.
class EmulatedCommand {
 public:
  explicit EmulatedCommand(Enqueue& enqueue)
      : enqueue_(enqueue), call_(enqueue.call), command_(*enqueue.command), queue_(enqueue.queue) {}

  /// With the memory lock, before anything watches the command.
  void plan();
  /// Without it, before the call is forwarded. Adds to `waits`.
  void prepare(std::vector<cl_event>& waits);
  /// With it, once a map has returned: turns the driver's mapped region into the program's.
  void replaceMappedRegion(MappedRegion& mappedRegion);
  /// With it, once the driver has answered.
  void answered();
  /// Without it, after that.
  void awaitDriver() const;

 private:
  void stage(Delivery delivery);
  void planRead();
  void planUnmap();
  void deliverNow(const std::vector<cl_event>& waits);
  cl_event enqueueMarker(const std::vector<cl_event>& waits) const;

  Enqueue& enqueue_;
  const Call& call_;
  Command& command_;
  const QueueTraits& queue_;
  DeliveryPtr delivery_;
  Deliveries needed_;
  std::function<void()> upload_;
  std::shared_ptr<bool> refused_;
  bool uploadsInOrder_ = false;
  bool mayClearMappedRegion_ = false;
  std::vector<GatePtr> gates_;
};

}  // namespace bufscope::agent
