#include <map>

#include "model/rules/rule.h"
#include "model/time/start_up.h"

namespace bufscope::rules {
namespace {

class SlowKernelCreation : public Rule {
 public:
  using Rule::Rule;

  void onCallEnd(const Call& call) override {
    StartUp& startUp = startUps_[call.process];
    if (startUp.isOver()) return;
    startUp.add(call);
    if (startUp.isOver()) judge(startUp);
  }

  void onProcessEnd(const Process& process) override {
    const auto ended = startUps_.extract(process.info.id);
    if (ended && !ended.mapped().isOver()) judge(ended.mapped());
  }

 private:
  /// Any compiler needs up to a second to start, but a kernel should be there once it is built.
  static constexpr Time kSlowBuilds = 2'000'000'000;
  static constexpr Time kSlowKernels = 250'000'000;
  static constexpr std::size_t kMostRanked = 7;

  void judge(const StartUp& startUp) {
    for (const bool builds : {false, true}) {
      std::vector<StartUp::Cost> costs = startUp.ranked();
      std::erase_if(costs, [builds](const StartUp::Cost& cost) { return cost.isBuild != builds; });
      Time total = 0;
      for (const StartUp::Cost& cost : costs) total += cost.duration;
      if (total < (builds ? kSlowBuilds : kSlowKernels) || total < startUp.duration() / 4) continue;
      report({Severity::Note, costs.front().at, {}, Evidence::Measured},
             [&] { return explain(costs, total, startUp.duration()); });
    }
  }

  Explanation explain(const std::vector<StartUp::Cost>& costs, Time total, Time startUp) const {
    const bool builds = costs.front().isBuild;
    Explanation text{
        .title = builds ? "Building programs slows start-up" : "Creating kernels slows start-up",
        .fix = builds ? "Save CL_PROGRAM_BINARIES after the first build and load them next time, "
                        "and build only what this run needs."
                      : "This driver compiles when a kernel is created. Create only the kernels "
                        "that this run needs, on another thread, and simplify the slowest."};
    std::vector<std::string> ranking;
    std::set<std::uint32_t> sites{siteOf(costs.front().at)};
    for (const StartUp::Cost& cost : costs) {
      if (ranking.size() == kMostRanked || cost.duration < total / 100) break;
      ranking.push_back(fmt::format("{} ({})", cost.name(), durationText(cost.duration)));
      if (sites.insert(siteOf(cost.at)).second) text.related.push_back({ranking.back(), cost.at});
    }
    if (ranking.empty()) ranking.push_back(costs.front().name());
    text.message = fmt::format(
        "{} took {} of a start-up of {}, which is the most that a fix would save. Slowest first: "
        "{}.",
        builds ? counted(costs.size(), "build") : "Creating " + counted(costs.size(), "kernel"),
        durationText(total), durationText(startUp), listText(ranking));
    return text;
  }

  std::map<ProcessId, StartUp> startUps_;
};

}  // namespace

RuleKind slow_kernel_creation() {
  return {
      .id = "slow-kernel-creation",
      .severity = Severity::Note,
      .summary = "Creating kernels or building programs takes a large part of start-up.",
      .explanation =
          "Start-up lasts from the first OpenCL call until the launch after the last new kernel. "
          "It is reported where a quarter of that goes into creating kernels, from 250 ms, or into "
          "builds, from 2 s. The finding ranks them, and points at the slowest.",
      .lookAlikes = "A short build, and one that comes long after the work has begun.",
      .fix = "Load programs from saved binaries, and create only the kernels that the run needs.",
      .drivers =
          "Vivante's on the i.MX8 can take seconds in each clCreateKernel, even from binaries. "
          "Drivers that cache their builds are slow only the first time.",
      .spec = "Creating Kernel Objects",
      .precedence = Precedence::Last,
      .make = makeRule<SlowKernelCreation>};
}

}  // namespace bufscope::rules
