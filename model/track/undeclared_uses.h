#pragma once

#include <deque>
#include <map>
#include <vector>

#include "model/track/allocation_events.h"
#include "model/track/observer.h"
#include "model/track/process.h"

namespace bufscope {

/// Finds the SVM and USM that kernels reach by pointers which their launches have not declared.
class UndeclaredUses {
 public:
  UndeclaredUses(Process& process, Observers& observers)
      : process_(process), observers_(observers) {}

  /// For wire::FactKind::PointerStored, which comes during the launch's call.
  void addStoredPointer(const Observation& seen);
  void endLaunch(const Call& call);
  /// For launches that will never return.
  void releaseHeld();
  /// Whether what the agent takes for the host's access is such a kernel's. Observers then hear so.
  bool explains(const Observation& seen);
  void close();

 private:
  void addIfUndeclared(std::vector<UndeclaredUse>& uses, UndeclaredUse use) const;
  /// Gives whether any argument that is passed by value leads into an allocation.
  bool addValues(std::vector<UndeclaredUse>& uses, const CommandPtr& launch) const;

  Process& process_;
  Observers& observers_;
  std::map<CallId, std::vector<UndeclaredUse>> held_;
  /// The latest. One without memory is a launch that follows pointers which were not found.
  std::deque<UndeclaredUse> recent_;
};

}  // namespace bufscope
