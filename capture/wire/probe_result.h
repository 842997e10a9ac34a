#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "capture/wire/record.h"

// What the probe has measured on one device.
namespace bufscope::wire {

/// The call that an object's memory comes from. The numbers are in the file format.
enum class Allocator : std::uint8_t {
  Create = 1,  ///< clCreateBuffer or clCreateImage.
  CoarseSvm = 2,
  FineSvm = 3,
  ArmImport = 4,  ///< clImportMemoryARM, of host memory.
};

/// A memory object of the program's, as far as a driver may treat it differently from another.
struct MemoryTraits {
  std::uint64_t flags = 0;  ///< cl_mem_flags.
  bool isImage = false;
  std::uint64_t bytes = 0;
  std::uint64_t hostAddress = 0;  ///< Under CL_MEM_USE_HOST_PTR, or of an import.
  Allocator allocator = Allocator::Create;
};

/// What lies behind a map pointer.
enum class MapMemory : std::uint8_t {
  Unknown = 0,
  Aliased = 1,    ///< The very bytes that kernels work on.
  Reserved = 2,   ///< A copy, in memory that is this object's for as long as it lives.
  Transient = 3,  ///< A copy, in memory that may be anyone's after the unmap.
};

/// Whether the host and the kernels work on the same bytes, whoever owns them after an unmap.
enum class Sharing : std::uint8_t { Unknown = 0, Aliased = 1, Copied = 2 };

enum class Observed : std::uint8_t { Unknown = 0, No = 1, Yes = 2 };

/// The cl_mem_flags that say where an object's memory comes from.
enum HostPointerFlag : std::uint8_t {
  kUseHostPointer = 0x8,
  kAllocHostPointer = 0x10,
  kCopyHostPointer = 0x20,
};

/// What lay behind the map pointer of one memory object.
struct AliasExperiment {
  std::uint64_t flags = 0;  ///< HostPointerFlag.
  bool isImage = false;
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 0;  ///< Of the array, under kUseHostPointer.
  MapMemory memory = MapMemory::Unknown;
  /// Aliased, but the host saw the kernel's write only once its cache lines had been evicted.
  bool neededEviction = false;
  Allocator allocator = Allocator::Create;
  Sharing sharing = Sharing::Unknown;
  Observed pointerStays = Observed::Unknown;  ///< From one map of the whole to the next.
  // Nanoseconds for each MiB. Only a few large objects are timed.
  std::optional<std::uint64_t> mapCost;
  std::optional<std::uint64_t> unmapCost;
  std::string driverSays;

  bool operator==(const AliasExperiment&) const = default;
};

/// What a driver does whatever the kind of memory.
struct Behaviour {
  // Whether the call waits for an earlier kernel in spite of CL_FALSE.
  Observed readsBlock = Observed::Unknown;
  Observed writesBlock = Observed::Unknown;
  Observed mapsBlock = Observed::Unknown;
  /// Whether the event of a finished command keeps a released buffer alive.
  Observed eventsHoldBuffers = Observed::Unknown;
  /// Whether a queue with profiling can be made, and its events have times.
  Observed givesTimes = Observed::Unknown;
  /// Whether on such a queue the driver waits for each command before it submits the next.
  Observed profilingSerialises = Observed::Unknown;

  bool operator==(const Behaviour&) const = default;
};

/// The numbers are in the file format.
enum class ProbeEnding : std::uint8_t {
  Finished = 0,
  Unusable = 1,  ///< The device was not found again, or would not run the probe's kernel.
  Crashed = 2,
  TimedOut = 3,
  Skipped = 4,  ///< By the user.
};

struct ProbeResult {
  /// Unknown unless the experiments that resemble `traits` agree.
  MapMemory mapMemoryOf(const MemoryTraits& traits) const;
  /// Likewise.
  Sharing sharingOf(const MemoryTraits& traits) const;
  /// What a map for reading costs after a kernel's write, less the cost of any call. It is from
  /// the nearest object of the same kind and Sharing that was timed.
  std::optional<double> mapNanosecondsPerMiB(const MemoryTraits& traits) const;
  /// The same for the unmap of a map for writing, with what it adds to the next launch.
  std::optional<double> unmapNanosecondsPerMiB(const MemoryTraits& traits) const;
  /// The driver's own words on a map and an unmap of such memory. Untrusted, and mostly empty.
  std::string driverSays(const MemoryTraits& traits) const;
  /// Whether the host may read old bytes from aliased memory, for lack of cache maintenance.
  bool hasStaleCaches() const;

  bool operator==(const ProbeResult&) const = default;

  // As in the device's Kind::Device record.
  std::string device;
  std::string platform;
  std::string driverVersion;

  ProbeEnding ending = ProbeEnding::Finished;
  /// All that were planned and that the device offers. Those that were not reached are Unknown.
  std::vector<AliasExperiment> aliasing;
  Behaviour behaviour;
  /// On the host, to compare the costs of maps with.
  std::optional<double> memcpyNanosecondsPerMiB;
};

/// A Kind::Probe record. Text: device, platform, driver version, and each thing that the driver
/// said. The fields of the device, then for each experiment an Experiment (its Allocator) and more.
class ProbeRecord {
 public:
  explicit ProbeRecord(const ProbeResult& result);
  /// Valid while this lives.
  Record at(std::uint64_t time) const;

 private:
  std::vector<Field> fields_;
  std::vector<std::uint64_t> values_;
  std::string text_;
};

/// From a Kind::Probe record, which is untrusted.
std::optional<ProbeResult> readProbeResult(const Record& record);

}  // namespace bufscope::wire
