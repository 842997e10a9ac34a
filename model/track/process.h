#pragma once

#include <deque>
#include <unordered_map>

#include "capture/wire/checks.h"
#include "model/track/object_table.h"
#include "model/track/stack_catalog.h"

namespace bufscope {

struct Thread {
  ThreadId id{};
  /// The calls and callbacks in progress, outermost first. Slots past `depth` are kept for reuse.
  std::deque<Call> calls;
  std::size_t depth = 0;
};

struct Process {
  ProcessInfo info;
  ObjectTable objects;
  std::shared_ptr<const Process> forkedFrom;
  wire::Checks checks;
  UnjudgedTally* unjudged = nullptr;  ///< The whole run's.
  Moment firstCall;                   ///< Of OpenCL.
  bool hasForked = false;
  bool forkedBeforeFirstCall = false;
  bool ranExitHandlers = false;
  /// It ran to its end, with no call in progress: what it still holds, it was never going to
  /// release.
  bool endedOrderly = false;
  bool exited = false;  ///< Known to have called exit or _exit, and not to have been killed.
  bool wasInterrupted = false;
  bool endedInCall = false;
  bool recordsMissing = false;
  /// A GPU driver's own cache request has been seen, so what a map implies need not be inferred.
  bool cacheMaintenanceObserved = false;
  Time lastRecord = 0;
  Time ended = kOpenEnd;

  // By the agent's own numbers and handles.
  std::unordered_map<std::uint32_t, Thread> threads;         ///< Those that have made a call.
  std::unordered_map<std::uint32_t, ThreadInfo> introduced;  ///< The others.
  std::unordered_map<std::uint64_t, const ModuleImage*> modules;
  std::unordered_map<std::uint64_t, StackCatalog::RawFrame> scriptLines;
  absl::flat_hash_map<std::uint32_t, StackId> stacks;
  std::unordered_map<std::uint64_t, Device*> devices;
};

}  // namespace bufscope
