#pragma once

#include <map>

#include "capture/wire/operands.h"
#include "capture/wire/snapshots.h"
#include "model/kernels/kernel_info.h"

// Launches that are kept with their contents, as a session has them.
namespace bufscope {

/// Something that gave bytes of a buffer their values, or may have. The numbers are stored.
struct WriteStep {
  enum class Kind : std::uint8_t {
    Creation = 0,   ///< With CL_MEM_COPY_HOST_PTR.
    HostArray = 1,  ///< With CL_MEM_USE_HOST_PTR.
    Outside = 2,    ///< It can be written with no OpenCL call.
    Upload = 3,
    Fill = 4,
    Copy = 5,
    Map = 6,
    Launch = 7,
    Forgotten = 8,  ///< Stands for all those before it.
  };

  Kind kind{};
  wire::Box region;  ///< In the bytes of the buffer's root.
  CallId call{};
  StackId stack{};
  ThreadId thread{};
  BufferId source{};    ///< Of a copy.
  bool isKept = false;  ///< A launch that has a snapshot.
};

bool contains(const wire::Box& region, std::uint64_t offset);

/// What the analysis knows of one of a kept launch's memories.
struct MemoryHistory {
  /// In the bytes of the root, of a byte of the contents.
  std::uint64_t rootOffsetOf(std::uint64_t offset) const;

  wire::Box placement;
  Likelihood reading = Likelihood::Possible;  ///< Whether the launch takes in what was there.
  /// A command that may write it is in no order with the launch.
  bool isRaced = false;
  std::vector<WriteStep> steps;  ///< The oldest first.
};

std::string encode(const MemoryHistory& history);
MemoryHistory decodeHistory(std::string_view bytes);

/// A kept launch, as a list shows it.
struct SnapshotEntry {
  CallId call{};
  std::string kernel;
  StackId stack{};
  ThreadId thread{};
  Time time = 0;
  std::uint32_t site = 0;
  std::uint64_t launch = 0;        ///< From 1, among all at its site.
  std::uint64_t kernelLaunch = 0;  ///< And among all of a kernel of that name.
};

/// The launches of one kernel along one path through the user's code.
struct SnapshotSite {
  std::string kernel;
  StackId stack{};
  std::uint64_t launches = 0;
  bool hasSeveralThreads = false;
};

struct SnapshotMemory {
  BufferId buffer{};
  std::string name;
  /// The hashes of the chunks. Empty if those are not all known.
  std::string before;
  std::string after;
  MemoryHistory history;
};

struct SnapshotInfo : SnapshotEntry {
  /// The first parameter that it is given to, if any.
  std::optional<std::size_t> parameterOf(std::size_t memory) const;
  /// The parameter's name, or "argument 2".
  std::string parameterName(std::size_t index) const;
  /// Why the contents are not there, as a clause. Empty if they are.
  std::string whyMissing(std::size_t memory, wire::SnapshotPart part) const;

  wire::KeptLaunch kept;
  std::vector<SnapshotMemory> memories;   ///< One for each of `kept`.
  std::vector<ParameterInfo> parameters;  ///< Empty if neither its code nor the driver tells.
  DeviceId device{};
  std::string code;                 ///< The hashes of its build's input.
  wire::UnknownCode unknownCode{};  ///< If there are none.
  bool followsPointers = false;
};

/// As a clause: "it is larger than 1 GiB".
std::string_view reasonOf(wire::NotKept why);

}  // namespace bufscope
