#include "model/rules/object_leak_rule.h"

namespace bufscope::rules {
namespace {

class ObjectLeak : public ObjectLeakRule {
 public:
  using ObjectLeakRule::ObjectLeakRule;

 private:
  bool judges(ObjectType type) const override {
    return type != ObjectType::Memory && type != ObjectType::Event;
  }

  Explanation explain(const Pile& pile) const override {
    const ObjectType type = pile.first->type;
    return {.title = capitalised(
                fmt::format("{}s {}", nameOf(type),
                            pile.isFinal() ? "are never released" : "keep growing in number")),
            .message = fmt::format("{} from this {} {}.", counted(pile.count, nameOf(type)),
                                   pile.begun.function(), pile.fate("released")),
            .fix = fmt::format(
                "Call {} on each when it is no longer needed, or create one and reuse it.",
                releaseFunctionOf(type))};
  }
};

}  // namespace

RuleKind object_leak() {
  return {
      .id = "object-leak",
      .severity = Severity::Warning,
      .summary = "One call creates more and more kernels, programs, queues, contexts or samplers.",
      .explanation =
          "Ten or more from one call stack are never released, and each is unused after later ones "
          "were created. Or their number keeps growing, as for buffer-leak. Command buffers count "
          "too.",
      .lookAlikes =
          "A table with one of each kernel. Programs whose kernels stay in use. Objects that are "
          "released at the end.",
      .fix = "Release each one, or create it once.",
      .drivers =
          "All drivers are affected. A program holds its compiled code, and a queue often a thread "
          "or a hardware ring, of which a board has few.",
      .spec = "Glossary: Reference Count",
      .make = makeRule<ObjectLeak>};
}

}  // namespace bufscope::rules
