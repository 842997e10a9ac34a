#include "model/rules/rule.h"
#include "model/rules/trace_phrases.h"

namespace bufscope::rules {
namespace {

class KernelDataRace : public Rule {
 public:
  using Rule::Rule;

  void onTrace(const TracedLaunch& launch) override {
    const LaunchTrace& trace = launch.trace;
    // An index that runs past its row also meets the next row's work-items.
    if (trace.races.empty() || !trace.overruns.empty() || trace.assumedGroup != 0) return;
    const ItemRace& race = trace.races.front();
    Occurrence occurrence{Severity::Warning, launch.command->call, {}, Evidence::Measured};
    if (race.target.kind == AccessTarget::Kind::Memory)
      occurrence.buffers.push_back(launch.memories[race.target.memory].get());
    report(occurrence, [&] { return explain(launch, race); });
  }

 private:
  static Explanation explain(const TracedLaunch& launch, const ItemRace& race) {
    const std::uint32_t dimensions = launch.kept.sizes.dimensions;
    const ItemAccess& writer = race.first.writes ? race.first : race.second;
    const ItemAccess& other = race.first.writes ? race.second : race.first;
    const bool isOneLine =
        writer.line == other.line && writer.file == other.file && writer.code == other.code;
    const bool isLocal = race.target.kind == AccessTarget::Kind::Local;
    return {
        .title = "Data race between two work-items",
        .message = fmt::format("In {}, {} writes byte {} of {} at {}, and {} {} at {}. Nothing "
                               "orders the two, so the result depends on which runs first.",
                               named(*launch.command), itemText(writer, dimensions), race.offset,
                               targetText(launch, race.target), kernelLineText(writer),
                               itemText(other, dimensions),
                               other.writes ? "writes another value there" : "reads it",
                               isOneLine ? "the same line" : kernelLineText(other)),
        .fix = isLocal
                   ? "Put barrier(CLK_LOCAL_MEM_FENCE) between the two, or use an atomic function."
                   : "Write to a second buffer, or use an atomic function. A barrier orders only "
                     "the work-items of one work-group."};
  }
};

}  // namespace

RuleKind kernel_data_race() {
  return {
      .id = "kernel-data-race",
      .severity = Severity::Warning,
      .summary =
          "Two work-items access the same bytes without synchronization, and one of them writes.",
      .explanation =
          "Under --check kernels, a launch is simulated with its real arguments and contents. It "
          "is reported when one work-item changes global or local memory that another reads, or "
          "sets to another value, with no barrier between them. Different work-groups are never "
          "ordered.",
      .lookAlikes =
          "Work-items that all store the same value. Atomic functions and volatile memory. A "
          "kernel that uses the result of an atomic function may have locks of its own, and is not "
          "checked.",
      .fix = "Add a barrier, use an atomic function, or write to a second buffer.",
      .drivers =
          "A CPU driver runs a group's work-items one after another, and some GPUs run 32 or 64 in "
          "lockstep, so the result looks steady. Mali and VideoCore order them differently.",
      .spec = "Memory Consistency Model for OpenCL 1.x",
      .needsKernelCode = true,
      .make = makeRule<KernelDataRace>};
}

}  // namespace bufscope::rules
