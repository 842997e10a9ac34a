#pragma once

#include <optional>

#include "model/kernels/byte_runs.h"

// What a launch loads and stores when it is simulated. Sessions keep a LaunchTrace, so its numbers
// and its encoding are part of their format. A memory is known by its index in the KeptLaunch, and
// offsets count from its start.
namespace bufscope {

/// Bytes with no defined value, whose way through the kernel is to be followed.
struct UndefinedBytes {
  enum class Kind : std::uint8_t {
    Unwritten,
    Padding,  ///< To copy these is no use of them.
    Derived,  ///< From unwritten ones, by an earlier launch.
  };

  Kind kind{};
  std::uint32_t memory = 0;
  ByteRuns bytes;
};
inline constexpr std::size_t kMostUndefinedSets = 28;

struct TraceRequest {
  std::string job;  ///< A ReplayJob.
  std::vector<UndefinedBytes> undefined;
  bool quotesSource = true;
  bool isForeign = false;
  // Nanoseconds of processor time.
  std::uint64_t sampleTime = 0;
  std::uint64_t wholeTime = 0;  ///< It goes on past the first only if it can end within this.
};

struct ItemAccess {
  std::array<std::uint64_t, 3> item{};  ///< Its global id.
  bool writes = false;
  std::string file;  ///< Empty for the program's own text.
  std::uint32_t line = 0;
  std::string code;
};

struct AccessTarget {
  enum class Kind : std::uint8_t {
    Memory = 0,
    Local = 1,
    Private = 2,
    Constant = 3,
    Null = 4,
    Nowhere = 5,
  };

  Kind kind{};
  std::uint32_t memory = 0;
  std::string name;  ///< Of a variable or a parameter.
  std::uint64_t size = 0;
};

/// The farthest of one instruction's accesses outside one object.
struct Overrun {
  /// To its farthest byte, from the object's nearest.
  std::uint64_t distance() const;

  ItemAccess access;
  AccessTarget target;
  std::int64_t offset = 0;
  std::uint64_t size = 0;  ///< 0 for a pixel.
  std::array<std::int64_t, 3> pixel{};
  std::uint64_t count = 0;
};

struct ItemRace {
  ItemAccess first;
  ItemAccess second;
  AccessTarget target;
  std::uint64_t offset = 0;
  bool isInOneGroup = false;
};

/// What became of one of the request's UndefinedBytes.
struct UndefinedUse {
  UndefinedBytes::Kind kind{};
  std::uint32_t set = 0;
  std::uint32_t memory = 0;
  ItemAccess access;  ///< The first load.
  ByteRuns read;
  bool decidesBranch = false;
  // For each memory.
  std::vector<ByteRuns> derived;
  std::vector<ByteRuns> copiedPadding;
};

struct MemoryTrace {
  ByteRuns read;  ///< Of what was there before the launch.
  ByteRuns written;
  bool isCoarse = false;  ///< They were too scattered to keep, and also cover other bytes.
};

struct LaunchTrace {
  /// Whether the launch touches no byte but those that are listed.
  bool isWhole() const { return gap.empty(); }

  std::string gap;  ///< A clause on why it was not simulated whole.
  std::uint64_t groups = 0;
  std::uint64_t groupsDone = 0;
  std::uint64_t cost = 0;      ///< Nanoseconds of processor time.
  std::uint64_t fullCost = 0;  ///< An estimate for all groups, if it has stopped for that.
  /// Work-items in a group, where the kernel depends on a size that the driver has chosen.
  std::uint64_t assumedGroup = 0;
  bool hasLocalRace = false;  ///< Also one on volatile memory, which `races` leaves out.
  std::vector<MemoryTrace> memories;
  std::vector<Overrun> overruns;  ///< Stores first.
  std::vector<ItemRace> races;
  std::vector<UndefinedUse> undefinedUses;
};

std::string encode(const TraceRequest& request);
std::optional<TraceRequest> decodeTraceRequest(std::string_view bytes);

/// Made coarser until it fits a record.
std::string encode(LaunchTrace trace);
std::optional<LaunchTrace> decodeLaunchTrace(std::string_view bytes);

}  // namespace bufscope
