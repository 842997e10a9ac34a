#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class AccessFlagIgnored : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    for (const Use& use : command->uses) {
      if (!use.declared || command->refused) continue;
      const bool writes = use.access == Access::Write;
      if (!use.memory->hasFlag(writes ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) continue;
      report({writes ? Severity::Error : Severity::Warning, command->call, {use.memory.get()}},
             [&] { return explain(*command, use, writes); });
    }
  }

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::KernelEffect || seen.use == nullptr || !seen.stores() ||
        seen.fact.has(wire::kAmongOthers) || !seen.use->memory->hasFlag(CL_MEM_READ_ONLY))
      return;
    postpone(seen.command->call, [this, seen](const EvidenceWait& waited) {
      const std::optional<bool> holds = isConfirmed(seen, waited);
      if (holds == false) omit(Omission::UnprovenChange);
      if (holds == true && !sharesHostMemory(*seen.memory))
        report({Severity::Error, seen.command->call, {seen.memory.get()}, Evidence::Measured},
               [&] { return explainChange(seen); });
      return holds.has_value();
    });
  }

 private:
  static Explanation explainChange(const Observation& seen) {
    Explanation text = explain(*seen.command, *seen.use, true);
    text.message = fmt::format(
        "{} is CL_MEM_READ_ONLY, but its bytes changed while {} had it as {}. A kernel's write to "
        "it is undefined.",
        capitalised(named(*seen.memory)), named(*seen.command),
        parameterText(*seen.command, *seen.use));
    if (seen.fact.has(wire::kIfAliased))
      text.fix += " If it was the host that wrote it meanwhile, map it for that.";
    return text;
  }
  static Explanation explain(const Command& launch, const Use& use, bool writes) {
    const Memory& memory = *use.memory;
    return {.title = writes ? "A kernel writes a read-only object"
                            : "A kernel reads a write-only buffer",
            .message = fmt::format(
                "{} is {}, but {} takes it as {}, which it can only {}. Doing so is undefined.",
                capitalised(named(memory)), writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY",
                named(launch), parameterText(launch, use), writes ? "write" : "read"),
            .fix = fmt::format(
                "Create it with {} or CL_MEM_READ_WRITE. These flags say what kernels do, "
                "not the host.",
                writes ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY"),
            .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
  }
};

}  // namespace

RuleKind access_flag_ignored() {
  return {
      .id = "access-flag-ignored",
      .severity = Severity::Error,
      .summary = "A kernel uses an object in the way that its flags forbid.",
      .explanation =
          "CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY bind kernels. A write-only object that is bound "
          "to "
          "a const argument is a warning, since the kernel might not touch it. A read-only one "
          "that "
          "is bound to a write_only image is an error. A write through a plain pointer is seen "
          "where the host's memory is the device's, and on any driver under --check access.",
      .lookAlikes =
          "A read-only buffer bound to an argument that is not const. Any transfer or map by the "
          "host.",
      .fix = "Give the object the flags for what kernels do with it.",
      .drivers =
          "PoCL ignores the flags. A driver may skip the upload of a write-only buffer, or map it "
          "without read permission.",
      .spec = "Creating Buffer Objects",
      .make = makeRule<AccessFlagIgnored>};
}

}  // namespace bufscope::rules
