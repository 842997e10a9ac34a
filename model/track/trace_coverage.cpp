#include "model/track/trace_coverage.h"

#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/kernels/snapshot_info.h"

namespace bufscope {
namespace {

std::string withFullStop(std::string text) {
  if (!text.ends_with('.')) text += '.';
  return text;
}

}  // namespace

void TraceCoverage::add(const TracedLaunch& launch) {
  const LaunchTrace& trace = launch.trace;
  Tally& tally = kernels_[launch.command->kernel->name];
  const bool hasRun = trace.groupsDone > 0;
  tally.simulated += hasRun ? 1 : 0;
  // A repeat is only meant to be a sample.
  if (trace.isWhole() || (launch.isRepeat && hasRun)) return;
  Gap& gap = tally.gaps[{hasRun, trace.gap}];
  ++gap.launches;
  gap.fullCost = std::max(gap.fullCost, trace.fullCost);
  if (hasRun)
    gap.leastShare = std::min(
        gap.leastShare, static_cast<double>(trace.groupsDone) / static_cast<double>(trace.groups));
}

void TraceCoverage::appendTo(Summary& summary) const {
  constexpr std::uint64_t kSecond = 1'000'000'000;
  UnjudgedTally unjudged;
  Tally all;
  std::uint64_t simulatedKernels = 0;
  for (const auto& [name, tally] : kernels_) {
    all.launches += tally.launches;
    all.simulated += tally.simulated;
    simulatedKernels += tally.simulated > 0 ? 1 : 0;
    for (const auto& [key, gap] : tally.gaps) {
      const auto& [hasRun, why] = key;
      const auto percent = static_cast<int>(100 * gap.leastShare);
      const std::string extent =
          !hasRun          ? "not simulated"
          : percent == 100 ? "not checked in full"
          : percent == 0
              ? "simulated for under 1% of its work-groups, the edges first"
              : fmt::format("simulated for {}% of its work-groups, the edges first", percent);
      std::string reason =
          withFullStop(fmt::format("Kernel '{}' was {}, since {}", name, extent, why));
      if (gap.fullCost != 0)
        reason += fmt::format(" --kernel-time {} would simulate all.",
                              gap.fullCost / 2 * 3 / kSecond + 1);
      unjudged.add({hasRun ? kPartlySimulated : kNotSimulated, reason, gap.launches});
    }
    if (tally.simulated == 0 && tally.gaps.empty() && summary.finished)
      unjudged.add(
          {kNotSimulated,
           fmt::format("Kernel '{}' was not simulated, since no launch of it has a snapshot.",
                       name)});
  }
  for (const auto& [why, count] : notKept_)
    unjudged.add({kNotSimulated,
                  fmt::format("Some launches were not simulated, since {}.", reasonOf(why)),
                  count});
  unjudged.appendTo(summary.unjudged);
  if (kernels_.empty()) return;
  summary.remarks.push_back(
      fmt::format("Oclgrind simulated {} of {}, in {} of {}: the first two at each call site, and "
                  "later ones with new sizes.",
                  countText(simulatedKernels), counted(kernels_.size(), "kernel"),
                  countText(all.simulated), counted(all.launches, "launch")));
}

}  // namespace bufscope
