#include "model/rules/pile_up.h"

namespace bufscope::rules {
namespace {

class AliveAtExit : public LeakRule {
 public:
  using LeakRule::LeakRule;

  void onProcessEnd(const Process& process) override {
    if (!process.endedOrderly) return;
    for (std::size_t index = 0; index < kObjectTypes; ++index) {
      for (const Pile& kept : leftovers(process, static_cast<ObjectType>(index)).kept) {
        Explanation text = explain(kept);
        for (const Object* object : kept)
          report({Severity::Note, object->created,
                  object->type == ObjectType::Memory ? memoriesOf(*object)
                                                     : std::vector<const Memory*>()},
                 [&text] { return text; });
      }
    }
  }

 private:
  static Explanation explain(const Pile& kept) {
    const Object& first = *kept.front();
    const bool one = kept.size() == 1;
    const std::string what =
        one ? named(first)
            : counted(kept.size(),
                      asAllocation(first) != nullptr ? "allocation" : nameOf(first.type));
    return {.title = capitalised(fmt::format("{} {} still held at exit", what, one ? "is" : "are")),
            .message = fmt::format("{} made here {} never {}. Nothing piled up.", capitalised(what),
                                   one ? "is" : "are",
                                   asAllocation(first) != nullptr ? "freed" : "released"),
            .fix = fmt::format("Call {} if this code can run more than once in a process.",
                               releaseFunctionOf(first))};
  }
};

}  // namespace

RuleKind alive_at_exit() {
  return {
      .id = "alive-at-exit",
      .severity = Severity::Note,
      .summary = "Objects that did not pile up are still held when the program exits.",
      .explanation =
          "The system frees them with the process, so this matters only to code that is started "
          "and stopped many times in one process. It is not reported for a program that was "
          "killed.",
      .lookAlikes = "Objects that destructors or exit handlers release.",
      .fix = "Release them at shutdown.",
      .drivers = "None misbehaves.",
      .spec = "Glossary: Reference Count",
      .precedence = Precedence::Last,
      .make = makeRule<AliveAtExit>};
}

}  // namespace bufscope::rules
