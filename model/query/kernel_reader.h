#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/data/stack.h"
#include "model/kernels/kernel_info.h"

namespace bufscope {

class Database;

/// Reads kernels and their launches. See Session::kernels().
class KernelReader {
 public:
  using StackLookup = std::function<const Stack&(StackId)>;

  KernelReader(Database& database, StackLookup stackOf)
      : database_(database), stackOf_(std::move(stackOf)) {}

  /// Those that were launched, the most time first. Paths through one line are one site.
  std::vector<KernelInfo> all();
  /// Their names, in order of first launch.
  std::vector<LabelId> labels();
  std::vector<ParameterInfo> parametersOf(KernelId kernel);
  std::string unknownBecause(KernelId kernel);
  /// Empty if the call launched nothing, or --max-size has dropped it.
  std::optional<LaunchInfo> launch(CallId call);
  std::optional<TraceInfo> trace(CallId call);
  std::vector<TracedUse> tracedUses(CallId call);
  std::vector<TracedUse> tracedUses(BufferId buffer);

 private:
  std::vector<KernelInfo::Site> sitesOf(KernelId kernel);

  Database& database_;
  StackLookup stackOf_;
};

}  // namespace bufscope
