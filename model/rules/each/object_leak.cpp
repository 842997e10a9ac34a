#include "model/rules/pile_up.h"

namespace bufscope::rules {
namespace {

class ObjectLeak : public LeakRule {
 public:
  using LeakRule::LeakRule;

  void onProcessEnd(const Process& process) override {
    for (const ObjectType type :
         {ObjectType::Context, ObjectType::Queue, ObjectType::Program, ObjectType::Kernel,
          ObjectType::Sampler, ObjectType::CommandBuffer})
      for (const Pile& pile : leftovers(process, type).piles)
        reportPile(
            process, pile,
            {.title = capitalised(fmt::format("{}s are never released", nameOf(type))),
             .message = fmt::format("{} from this {} {}.", counted(pile.size(), nameOf(type)),
                                    pile.front()->created.function(), neverReleased(process)),
             .fix = fmt::format(
                 "Call {} on each when it is no longer needed, or make one and keep it.",
                 releaseFunctionOf(type))});
  }
};

}  // namespace

RuleKind object_leak() {
  return {
      .id = "object-leak",
      .severity = Severity::Warning,
      .summary = "Kernels, programs, queues, contexts or samplers from one call pile up.",
      .explanation =
          "Ten or more from one call stack are never released, and each goes unused once later "
          "ones were made. Command buffers count too.",
      .lookAlikes =
          "A table with one of each kernel. Programs whose kernels stay in use. Objects that are "
          "released at the end.",
      .fix = "Release each one, or create it once.",
      .drivers =
          "All of them. A program holds its compiled code, and a queue often a thread or a "
          "hardware "
          "ring, of which a board has few.",
      .spec = "Glossary: Reference Count",
      .make = makeRule<ObjectLeak>};
}

}  // namespace bufscope::rules
