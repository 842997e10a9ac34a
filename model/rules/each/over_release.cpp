#include "model/rules/holding_events.h"
#include "model/rules/leak_rule.h"

namespace bufscope::rules {
namespace {

class OverRelease : public Rule {
 public:
  using Rule::Rule;

  void onCallBegin(const Process& process, const Call&) override { process_ = &process; }

  void onExcessRelease(Object& object, const Call& call) override {
    if (object.usedAfterRelease) return;  // It was meant, and the one before came too early.
    report({.severity = Severity::Error,
            .at = call,
            .buffers = memoriesOf(object),
            .cause = object.released.stack},
           [&] { return explain(object, call); });
  }

  void onInteriorFree(Memory& memory, const Call& call, std::uint64_t offset) override {
    report({Severity::Error, call, {&memory}}, [&] {
      return Explanation{
          .title = "A pointer into the middle of an allocation is freed",
          .message = fmt::format("{} is given an address {} into {}. The result is undefined.",
                                 call.function(), counted(offset, "byte"), named(memory)),
          .fix = "Free exactly the pointer that the allocation returned.",
          .related = {{"allocated here", memory.created}}};
    });
  }

 private:
  Explanation explain(const Object& object, const Call& call) const {
    if (asAllocation(object) != nullptr)
      return {.title = "An allocation is freed twice (double free)",
              .message = fmt::format(
                  "{} frees {}, which was already freed at {}. The result is undefined.",
                  call.function(), named(object), place(object.released)),
              .fix = "Remove one of the two, or set the pointer to null after the first.",
              .related = {{"allocated here", object.created}, {"freed here", object.released}}};
    const std::string taken = object.retains == 0
                                  ? "its only reference"
                                  : fmt::format("all {} references", countText(object.retains + 1));
    Explanation text{
        .title = fmt::format("A{} {} is released once too often",
                             object.type == ObjectType::Event ? "n" : "", nameOf(object.type)),
        .message = fmt::format(
            "{} releases {}, but the program already released {} at {}. The result is undefined.",
            call.function(), named(object), taken, place(object.released)),
        .fix = "Remove this release, or retain the object for each additional owner.",
        .related = {{"created here", object.created},
                    {"last reference released here", object.released}}};
    explainHoldingEvents(text, object, *process_, findings().stacks());
    return text;
  }

  const Process* process_ = nullptr;
};

}  // namespace

RuleKind over_release() {
  return {
      .id = "over-release",
      .severity = Severity::Error,
      .summary = "The program releases a reference that it does not hold.",
      .explanation =
          "A program holds one reference for creating an object and one for each retain. A release "
          "past those frees what the driver or another object still uses. The count that a query "
          "gives includes the driver's own references, and is no reason to release more. "
          "SVM, USM and managed memory are freed once, by the pointer that their allocation "
          "returned.",
      .lookAlikes =
          "A new object at a released object's address. A retain and release of a handle that a "
          "query gave out.",
      .fix = "Remove the extra release. If a count looked too high, look for unreleased events.",
      .drivers =
          "It passes where the driver has references of its own to lose, as Rusticl 22.3 has for "
          "each live event. Elsewhere it corrupts the heap or crashes, as on PoCL.",
      .spec = "Retaining and Releasing Memory Objects",
      .precedence = Precedence::First,
      .make = makeRule<OverRelease>};
}

}  // namespace bufscope::rules
