#pragma once

#include "capture/wire/snapshots.h"
#include "model/kernels/trace.h"
#include "model/track/objects.h"

// What --check kernels finds, in terms of the tracker's objects.
namespace bufscope {

/// A launch that is to be simulated, or has been.
struct TracedLaunch {
  using Key = std::pair<std::uint32_t, std::uint64_t>;  ///< The stream's process and snapshot.

  /// Where a memory's bytes lie in its root.
  Region placeOf(std::size_t memory) const;
  /// Whether the trace tells all that the launch does with that memory.
  bool isExactFor(const Memory& memory) const;

  Key key;
  CommandPtr command;
  wire::KeptLaunch kept;
  std::vector<MemoryPtr> memories;  ///< One for each of `kept`.
  bool isRepeat = false;            ///< An earlier one at its site had the same sizes.
  bool isCutOff = false;            ///< No more of its inputs will come.
  bool hasTrace = false;
  LaunchTrace trace;
};

/// One thing that happens to memory, once all launches before it have been simulated.
struct TraceStep {
  enum class Kind : std::uint8_t {
    Created,
    Touched,  ///< By the host or a kernel, in a way that no command shows.
    Gone,
    Command,
    Exit,  ///< An orderly one.
  };

  Kind kind{};
  MemoryPtr memory;
  CommandPtr command;
  std::shared_ptr<TracedLaunch> launch;  ///< If the command is one.
  ProcessId process{};
};

/// A launch has read bytes that nothing had written, and has made something of them.
struct UnwrittenRead {
  enum class Fate : std::uint8_t { Pending, Unknown, DecidesBranch, ReachesHost };

  CommandPtr launch;
  MemoryPtr memory;
  ItemAccess access;
  std::string bytes;  ///< In words.
  std::uint32_t dimensions = 1;
  Fate fate{};
  Moment sequel;  ///< The command that gives the host a result, or that may take it further.
};

}  // namespace bufscope
