#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/data/ids.h"
#include "model/kernels/launch.h"

// Kernels and their launches, as a session has them.
namespace bufscope {

enum class KernelId : std::uint32_t {};

/// What a kernel's code can do through a parameter, with any arguments.
enum class ParameterAccess : std::uint8_t { Unknown, None, Read, Write, ReadWrite };

std::string_view nameOf(ParameterAccess access);
std::string_view nameOf(ParameterKind kind);
ParameterAccess accessOf(const ParameterFacts& parameter);

struct ParameterInfo {
  /// "global float*".
  std::string declaredType() const;

  std::string name;
  std::string type;
  ParameterKind kind{};
  ParameterAccess access{};
  ValueLayout layout;
};

/// Kernels of one name and the same parameters count as one.
struct KernelInfo {
  bool isPartlyTimed() const { return timedLaunches != 0 && timedLaunches < launches; }
  /// Of all launches. If only some were timed, the others are taken to be like them.
  Time totalTime() const {
    if (!isPartlyTimed()) return duration;
    const double share = static_cast<double>(timedLaunches) / static_cast<double>(launches);
    return static_cast<Time>(std::clamp(static_cast<double>(duration) / share, 0.0, 0x1p62));
  }

  struct Site {
    StackId stack{};
    std::uint64_t launches = 0;
    // Of the first launch there.
    CallId call{};
    ThreadId thread{};
    Time time = 0;
  };

  KernelId id{};
  std::string name;
  std::vector<ParameterInfo> parameters;
  std::string unknownBecause;  ///< Empty if its code was read.
  std::uint64_t launches = 0;
  /// Those for which the driver gave times. The next two are of these alone.
  std::uint64_t timedLaunches = 0;
  Time duration = 0;
  Time median = 0;
  // Under --check kernels.
  std::uint64_t simulatedWhole = 0;
  std::uint64_t simulatedInPart = 0;
  std::vector<Site> sites;  ///< The busiest first.
};

struct LaunchInfo {
  struct Argument {
    ArgumentValue value;
    BufferId buffer{};
    bool isDecided = false;
    Likelihood loads{};
    Likelihood stores{};
  };

  CallId call{};
  KernelId kernel{};
  WorkSizes sizes;
  std::vector<Argument> arguments;
};

/// A launch that --check kernels has simulated, or has tried to.
struct TraceInfo {
  CallId call{};
  std::string kernel;
  StackId stack{};
  Time time = 0;
  std::uint64_t groups = 0;
  std::uint64_t groupsDone = 0;
  std::string gap;  ///< A clause on why not all were.
};

/// What one of those has done with one buffer.
struct TracedUse {
  TraceInfo launch;
  BufferId buffer{};
  std::string read;
  std::string written;
};

/// "reads", "reads and may write", "not used".
std::string accessText(const LaunchInfo::Argument& argument);

}  // namespace bufscope
