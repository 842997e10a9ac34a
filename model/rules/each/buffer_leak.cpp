#include "model/rules/object_leak_rule.h"

namespace bufscope::rules {
namespace {

class BufferLeak : public ObjectLeakRule {
 public:
  using ObjectLeakRule::ObjectLeakRule;

 private:
  bool judges(ObjectType type) const override { return type == ObjectType::Memory; }

  Explanation explain(const Pile& pile) const override {
    const auto& first = static_cast<const Memory&>(*pile.first);
    const std::uint64_t bytes = pile.bytes;
    Explanation text{.title = pile.isFinal() ? "Buffers are never released"
                                             : "The number of buffers keeps growing",
                     .message = fmt::format("{}{} created here {}.",
                                            counted(pile.count, nameOf(first.info.kind)),
                                            first.info.hasOwnName ? " named " + named(first) : "",
                                            pile.fate("released")),
                     .fix =
                         "Call clReleaseMemObject after the buffer's last command is enqueued, or "
                         "create the buffer once and reuse it."};
    if (first.isAllocation())
      text = {
          .title = pile.isFinal() ? "Allocations are never freed"
                                  : "The number of allocations keeps growing",
          .message = fmt::format("{} of {} allocated here {}.", counted(pile.count, "allocation"),
                                 kindText(first.info), pile.fate("freed")),
          .fix = fmt::format(
              "Call {} when nothing uses the memory any more, or allocate it once and reuse it.",
              releaseFunctionOf(first))};
    else if (first.retains > 0)
      text.fix += fmt::format(" The first was retained {}, and each retain needs a release too.",
                              counted(first.retains, "time"));
    if (bytes == 0) return text;
    text.title += ": " + bytesText(bytes);
    text.message += fmt::format(" They hold {}, and grow by {} with each call", bytesText(bytes),
                                bytesText(bytes / pile.count));
    // A rate says nothing about a short burst.
    const double seconds = static_cast<double>(pile.latest - pile.begun.time) / 1e9;
    const double perSecond = seconds >= 1 ? static_cast<double>(bytes >> 10) / seconds : 0;
    text.message += perSecond >= 1
                        ? fmt::format(", or {} per second.",
                                      bytesText(static_cast<std::uint64_t>(perSecond) << 10))
                        : ".";
    return text;
  }
};

}  // namespace

RuleKind buffer_leak() {
  return {
      .id = "buffer-leak",
      .severity = Severity::Warning,
      .summary =
          "One call creates more and more buffers, images or shared allocations, and they are "
          "never released.",
      .explanation =
          "Ten or more memory objects from one call stack are never released, and each is unused "
          "after later ones were created. Or their number is still growing when the run is "
          "stopped, whatever is freed after that. While the program runs, growth that has lasted "
          "three seconds is reported, and the warning is withdrawn if it stops.",
      .lookAlikes =
          "Weights that are loaded at start-up and used throughout. A pool that fills and then "
          "stops growing. A batch that frees its inputs and ends by itself. A release while "
          "commands on the buffer are still queued.",
      .fix = "Release each one when its last command is enqueued, or reuse one.",
      .pyOpenClFix = "A buffer is released with its last Python reference, or by buffer.release().",
      .drivers =
          "All drivers are affected. A desktop has the memory to hide it for hours; a board has "
          "little, and shares it with the GPU.",
      .spec = "Retaining and Releasing Memory Objects",
      .make = makeRule<BufferLeak>};
}

}  // namespace bufscope::rules
