#pragma once

#include "capture/wire/facts.h"
#include "model/track/objects.h"

namespace bufscope {

/// A wire::Fact, in terms of the tracker's objects.
struct Observation {
  bool stores() const { return fact.has(wire::kStores); }

  wire::Fact fact;
  bool emulated = false;
  /// The object that the command names, or else the root. Null for a transfer with neither.
  MemoryPtr memory;
  CommandPtr command;
  const Use* use = nullptr;                    ///< Of `command`, on `memory`.
  CommandPtr emptyMap;                         ///< For StrayBytesUsed.
  std::optional<Memory::ClosedMap> closedMap;  ///< For AfterUnmap.
  /// The frame that the host touched, or else one through which a camera made the change.
  std::optional<Memory::CameraWrite> camera;
  Interval when;
  std::optional<Moment> caught;  ///< The very load, store or free.
  std::optional<Moment> during;  ///< The call in which the agent noticed.
};

}  // namespace bufscope
