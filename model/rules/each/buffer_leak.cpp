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
    Explanation text{
        .title = pile.isFinal() ? "Buffers are never released" : "Buffers keep piling up",
        .message = fmt::format("{}{} made here {}.", counted(pile.count, nameOf(first.info.kind)),
                               first.info.hasOwnName ? " named " + named(first) : "",
                               pile.fate("released")),
        .fix =
            "Call clReleaseMemObject once its last command is enqueued, or make it once and reuse "
            "it."};
    if (first.isAllocation())
      text = {
          .title = pile.isFinal() ? "Allocations are never freed" : "Allocations keep piling up",
          .message = fmt::format("{} of {} made here {}.", counted(pile.count, "allocation"),
                                 kindText(first.info), pile.fate("freed")),
          .fix = fmt::format("Call {} once nothing uses it, or make it once and reuse it.",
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
                        ? fmt::format(", or {} a second.",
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
          "Buffers, images or shared allocations from one call pile up and are never released.",
      .explanation =
          "Ten or more memory objects from one call stack are never released, and each goes unused "
          "once later ones were made. Or their number is still growing when the run is stopped, "
          "whatever is freed after that. While the program runs, growth that has lasted three "
          "seconds is reported, and is taken back if it stops.",
      .lookAlikes =
          "Weights that are loaded at start-up and used throughout. A pool that fills and then "
          "holds. A batch that frees its inputs and ends by itself. A release while commands on "
          "the buffer are still queued.",
      .fix = "Release each one when its last command is enqueued, or reuse one.",
      .drivers =
          "All of them. A desktop has the memory to hide it for hours; a board shares a little "
          "with its GPU.",
      .spec = "Retaining and Releasing Memory Objects",
      .make = makeRule<BufferLeak>};
}

}  // namespace bufscope::rules
