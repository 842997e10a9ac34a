#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "model/track/device_tracker.h"
#include "model/track/observer.h"
#include "model/track/process.h"
#include "model/track/undeclared_uses.h"

namespace bufscope {

/// Joins the agent's facts to one process's commands and memory objects. It drops those that the
/// guaranteed order, which the tracker knows better, does not bear out.
class FactTracker {
 public:
  FactTracker(Process& process, Observers& observers, const DeviceTracker& devices)
      : process_(process),
        observers_(observers),
        devices_(devices),
        undeclared_(process, observers) {}

  /// When its call begins.
  void follow(const CommandPtr& command);
  void add(Observation seen);
  /// A call that the driver refuses touches no memory, so facts on that wait for its result.
  void end(const Call& call);
  /// For calls that will never return.
  void releaseHeld();
  void close();

 private:
  CommandPtr commandOf(std::uint64_t id) const;
  /// The agent has taken it for the work of a kernel that never writes there.
  void addChangeBesideKernel(Observation seen);
  /// The agent has forgotten these bytes, though no command has taken them yet.
  void keepStray(Observation seen);
  void passOnStrays(const CommandPtr& command);

  Process& process_;
  Observers& observers_;
  const DeviceTracker& devices_;
  UndeclaredUses undeclared_;
  std::unordered_map<std::uint64_t, WeakLocalPtr<Command>> commands_;
  /// A fact can come after its command is complete and gone.
  std::deque<CommandPtr> recent_;
  std::size_t sweepAt_ = 0;
  std::multimap<CallId, Observation> held_;
  std::unordered_map<MemoryPtr, Observation> strays_;  ///< By root.
  std::size_t sweepStraysAt_ = 0;
};

/// Whether, at any time from `since` on, the device may have had newer bytes than the host.
bool wasDeviceAhead(const Memory& memory, Time since);

/// For facts on its pointer, which may come at any time after the unmap.
void rememberClosedMap(const Mapping& mapping);

}  // namespace bufscope
