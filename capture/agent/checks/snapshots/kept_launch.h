#pragma once

#include <map>
#include <set>

#include "capture/agent/base/range.h"
#include "capture/agent/memory/kernel_arguments.h"
#include "capture/agent/record/call.h"
#include "capture/wire/snapshots.h"

namespace bufscope::agent {

/// Describes a launch so that it can be repeated elsewhere.
class LaunchDescriber {
 public:
  /// Without the lock. Takes note of samplers and of SVM.
  void afterCall(const Call& call);
  // These need the memory lock.
  void forgetSvm(std::uintptr_t start) { svm_.erase(start); }
  wire::KeptLaunch describe(const KernelBindings& kernel, const wire::WorkSizes& sizes) const;

 private:
  wire::KeptArgument argumentOf(const KernelArgument& bound, const ArgumentValue& value,
                                wire::KeptLaunch& launch) const;
  std::uint32_t addAllocation(Range allocation, wire::KeptLaunch& launch) const;

  /// An entry outlives its sampler until the address is reused.
  std::map<std::uint64_t, std::array<std::uint32_t, 3>> samplers_;
  std::set<std::uintptr_t> svm_;
};

/// Without the lock: asks the driver what the agent does not keep of images.
void describeImages(const Route& route, wire::KeptLaunch& launch);

}  // namespace bufscope::agent
