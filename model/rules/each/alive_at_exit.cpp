#include "model/rules/object_leak_rule.h"

namespace bufscope::rules {
namespace {

class AliveAtExit : public ObjectLeakRule {
 public:
  using ObjectLeakRule::ObjectLeakRule;

  void onTick(const Process&, const Moment&) override {}
  void onInterrupt(const Process&, const Moment&) override {}

 private:
  bool judges(ObjectType) const override { return true; }

  bool isLeftoverALeak(const std::vector<Held>& held, const History&,
                       const Process& process) const override {
    const ObjectType type = held.front().object->type;
    // The program cannot release a library's pool or cache.
    if (type != ObjectType::Event && findings().stacks().isWithinLibrary(held.front().made.stack))
      return false;
    const RuleKind& leakRule = *findRule(type == ObjectType::Memory  ? "buffer-leak"
                                         : type == ObjectType::Event ? "event-leak"
                                                                     : "object-leak");
    return process.endedOrderly && !findings().hasFinding(leakRule, held.front().made);
  }

  Explanation explain(const Pile& kept) const override {
    const Object& first = *kept.first;
    const bool one = kept.count == 1;
    const std::string what =
        one ? named(first)
            : counted(kept.count,
                      asAllocation(first) != nullptr ? "allocation" : nameOf(first.type));
    return {
        .title = capitalised(fmt::format("{} {} not released at exit", what, one ? "is" : "are")),
        .message =
            fmt::format("{} created here {} never {}. The number did not grow, so this is no leak.",
                        capitalised(what), one ? "is" : "are",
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
      .summary = "Objects are not released when the program exits, but their number did not grow.",
      .explanation =
          "The system frees them with the process, so this matters only to code that is started "
          "and stopped many times in one process. It is not reported for a program that was "
          "killed.",
      .lookAlikes =
          "Objects that destructors or exit handlers release. Those that an installed library, "
          "such as OpenCV, creates for itself.",
      .fix = "Release them at shutdown.",
      .drivers = "It is harmless on all drivers.",
      .spec = "Glossary: Reference Count",
      .precedence = Precedence::Last,
      .make = makeRule<AliveAtExit>};
}

}  // namespace bufscope::rules
