#include <fmt/ranges.h>

#include <algorithm>

#include "model/rules/rule.h"
#include "model/rules/trace_phrases.h"

namespace bufscope::rules {
namespace {

class KernelOutOfBounds : public Rule {
 public:
  using Rule::Rule;

  void onTrace(const TracedLaunch& launch) override {
    const LaunchTrace& trace = launch.trace;
    if (trace.overruns.empty()) return;
    const bool isSure = trace.assumedGroup == 0 && !trace.hasLocalRace;
    Occurrence occurrence{
        isSure ? Severity::Error : Severity::Warning, launch.command->call, {}, Evidence::Measured};
    for (const Overrun& overrun : trace.overruns)
      if (overrun.target.kind == Target::Memory)
        occurrence.buffers.push_back(launch.memories[overrun.target.memory].get());
    report(occurrence, [&] { return explain(launch); });
  }

 private:
  using Target = AccessTarget::Kind;

  static std::string whereText(const TracedLaunch& launch, const Overrun& overrun) {
    const AccessTarget& target = overrun.target;
    if (target.kind == Target::Null) return "through a null pointer";
    if (target.kind == Target::Nowhere) return "far outside all of its buffers";
    const std::string name = targetText(launch, target);
    if (overrun.size == 0 && target.kind == Target::Memory) {
      const auto& extent = launch.kept.memories[target.memory].extent;
      const std::size_t axes = extent[2] > 1 || overrun.pixel[2] != 0 ? 3 : 2;
      return fmt::format("pixel ({}) of {}, whose size is {}",
                         fmt::join(std::span(overrun.pixel).first(axes), ", "), name,
                         fmt::join(std::span(extent).first(axes), " × "));
    }
    return fmt::format("up to {} {} of {}, which has {}", counted(overrun.distance(), "byte"),
                       overrun.offset < 0 ? "before the start" : "past the end", name,
                       counted(target.size, "byte"));
  }

  static std::string fixFor(const Overrun& overrun) {
    if (overrun.target.kind == Target::Null)
      return "Pass a buffer, or test the pointer in the kernel.";
    if (overrun.target.kind == Target::Local)
      return "Check the index, and the size against the work-group's. clSetKernelArg takes the "
             "size of local memory in bytes.";
    if (overrun.target.kind != Target::Memory || overrun.offset < 0)
      return "Check or clamp the index in the kernel.";
    return "Check the index in the kernel, as in if (get_global_id(0) < count), or correct the "
           "global size or the buffer's size.";
  }

  static Explanation explain(const TracedLaunch& launch) {
    constexpr std::size_t kMostOthers = 3;
    const LaunchTrace& trace = launch.trace;
    const Overrun& first = trace.overruns.front();
    const char* verb = first.access.writes ? "writes" : "reads";
    Explanation text{
        .title = fmt::format("A kernel {} out of bounds", verb),
        .message = fmt::format("{} {} {}. That is {}, at {}.", capitalised(named(*launch.command)),
                               verb, whereText(launch, first),
                               itemText(first.access, launch.kept.sizes.dimensions),
                               kernelLineText(first.access)),
        .fix = fixFor(first)};
    std::vector<std::string> told{targetText(launch, first.target)};
    for (const Overrun& other : trace.overruns) {
      const std::string name = targetText(launch, other.target);
      if (told.size() > kMostOthers || std::ranges::count(told, name) != 0) continue;
      told.push_back(name);
      text.message += fmt::format(" It also {} {}.", other.access.writes ? "writes" : "reads",
                                  whereText(launch, other));
    }
    if (first.target.kind == Target::Memory) {
      const Memory& memory = *launch.memories[first.target.memory];
      if (memory.info.kind == BufferKind::SubBuffer)
        text.message += " A sub-buffer ends where its region does, even if its parent is larger.";
      text.related.push_back({named(memory) + " is created here", memory.created});
    }
    if (trace.assumedGroup != 0)
      text.message += fmt::format(
          " The launch leaves the work-group size to the driver, and this happens with {}.",
          trace.assumedGroup);
    if (trace.hasLocalRace)
      text.message +=
          " Its work-items also race on local memory, so the device may compute other indexes.";
    return text;
  }
};

}  // namespace

RuleKind kernel_out_of_bounds() {
  return {.id = "kernel-out-of-bounds",
          .severity = Severity::Error,
          .summary = "A kernel loads or stores outside its buffer, sub-buffer, image or array.",
          .explanation =
              "Under --check kernels, a launch is simulated with its real arguments and contents. "
              "It is reported when a work-item's load or store lies outside the object that its "
              "pointer came from. It is a warning where the device may act otherwise: the kernel "
              "depends on a work-group size that the driver chooses, or races on local memory.",
          .lookAlikes =
              "A global size that is rounded up, with a guard in the kernel. A pointer past the "
              "end that is never followed. Reading an image outside its edges.",
          .fix = "Guard the index in the kernel, or correct the global size or the buffer's size.",
          .drivers =
              "Drivers round allocations up, so a short overrun often lands in unused memory. "
              "Elsewhere it overwrites another buffer, or faults the GPU.",
          .spec = "Executing Kernels",
          .needsKernelCode = true,
          .make = makeRule<KernelOutOfBounds>};
}

}  // namespace bufscope::rules
