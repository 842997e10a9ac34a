#include "model/rules/pile_up.h"

namespace bufscope::rules {
namespace {

class BufferLeak : public LeakRule {
 public:
  using LeakRule::LeakRule;

  void onProcessEnd(const Process& process) override {
    for (const Pile& pile : leftovers(process, ObjectType::Memory).piles)
      reportPile(process, pile, explain(process, pile));
  }

 private:
  static Explanation explain(const Process& process, const Pile& pile) {
    const auto& first = static_cast<const Memory&>(*pile.front());
    std::uint64_t bytes = 0;
    for (const Object* object : pile) {
      const auto& memory = static_cast<const Memory&>(*object);
      if (!memory.hasParent) bytes += memory.info.bytes;
    }
    Explanation text{
        .title = "Buffers are never released",
        .message = fmt::format("{}{} made here {}.", counted(pile.size(), nameOf(first.info.kind)),
                               first.named ? " named " + named(first) : "", neverReleased(process)),
        .fix =
            "Call clReleaseMemObject once its last command is enqueued, or make it once and reuse "
            "it."};
    if (first.isAllocation())
      text = {.title = "Allocations are never freed",
              .message = fmt::format("{} of {} made here {}.", counted(pile.size(), "allocation"),
                                     kindText(first.info), neverReleased(process)),
              .fix = fmt::format("Call {} once nothing uses it, or make it once and reuse it.",
                                 releaseFunctionOf(first))};
    else if (first.retains > 0)
      text.fix += fmt::format(" The first was retained {}, and each retain needs a release too.",
                              counted(first.retains, "time"));
    if (bytes == 0) return text;
    text.title += ": " + bytesText(bytes);
    text.message += fmt::format(" They hold {}, and grow by {} with each call", bytesText(bytes),
                                bytesText(bytes / pile.size()));
    // A rate says nothing about a short burst.
    const double seconds =
        static_cast<double>(pile.back()->created.time - first.created.time) / 1e9;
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
          "once later ones were made. Memory grows for as long as the program runs.",
      .lookAlikes =
          "Weights that are loaded at start-up and used throughout. A pool that is emptied at the "
          "end. A release while commands on the buffer are still queued.",
      .fix = "Release each one when its last command is enqueued, or reuse one.",
      .drivers =
          "All of them. A desktop has the memory to hide it for hours; a board shares a little "
          "with its GPU.",
      .spec = "Retaining and Releasing Memory Objects",
      .make = makeRule<BufferLeak>};
}

}  // namespace bufscope::rules
