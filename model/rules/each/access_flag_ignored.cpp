#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class AccessFlagIgnored : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    for (const Use& use : command->uses) {
      const bool writes = use.memory->hasFlag(CL_MEM_READ_ONLY);
      if (command->refused || (!writes && !use.memory->hasFlag(CL_MEM_WRITE_ONLY))) continue;
      const Likelihood breach = !use.code ? declaredBreach(*command, use, writes)
                                : writes  ? use.code->stores
                                          : use.code->usesLoaded;
      if (breach == Likelihood::Never) continue;
      const bool isSure = breach == Likelihood::Certain;
      report({isSure ? Severity::Error : Severity::Note, command->call, {use.memory.get()}},
             [&] { return explain(*command, use, writes, isSure); });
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
  static Likelihood declaredBreach(const Command& launch, const Use& use, bool writes) {
    if (!launch.kernel || use.parameter >= launch.kernel->parameters.size())
      return Likelihood::Never;
    const wire::ArgumentUse declared = launch.kernel->parameters[use.parameter].use;
    // Merely to pass a read-only image as write_only is invalid.
    if (writes)
      return declared == wire::ArgumentUse::Writes ? Likelihood::Certain : Likelihood::Never;
    return declared == wire::ArgumentUse::Reads ? Likelihood::Possible : Likelihood::Never;
  }

  static Explanation explainChange(const Observation& seen) {
    Explanation text = explain(*seen.command, *seen.use, true, true);
    text.message = fmt::format(
        "{} is CL_MEM_READ_ONLY, but its contents changed while {} used it as {}. Writing to it in "
        "a kernel is undefined behaviour.",
        capitalised(named(*seen.memory)), named(*seen.command),
        parameterText(*seen.command, *seen.use));
    if (seen.fact.has(wire::kIfAliased))
      text.fix += " If the host wrote it at that time, map it for writing first.";
    return text;
  }
  static Explanation explain(const Command& launch, const Use& use, bool writes, bool isSure) {
    const Memory& memory = *use.memory;
    const char* verb = writes ? (isSure ? "writes" : "may write") : (isSure ? "reads" : "may read");
    return {.title = fmt::format("A kernel {} a {}", verb,
                                 writes ? "read-only object" : "write-only buffer"),
            .message = fmt::format(
                "{} is {}, but {} {} it through {}. That is undefined behaviour.{}",
                capitalised(named(memory)), writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY",
                named(launch), verb, parameterText(launch, use),
                isSure || use.code ? "" : unknownCodeText(launch, use)),
            .fix = fmt::format("Create it with {}CL_MEM_READ_WRITE. These flags describe the "
                               "kernels' access, not the host's.",
                               (writes ? use.mayRead() : use.code && use.writes()) ? ""
                               : writes ? "CL_MEM_WRITE_ONLY or "
                                        : "CL_MEM_READ_ONLY or "),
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
          "CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY restrict kernels. It is an error where the "
          "kernel's code shows the access for this launch's arguments, or a read-only object is "
          "seen to change. It is a note where the access depends on data, or where the code is "
          "unknown and a write-only object is passed as a const argument.",
      .lookAlikes =
          "A read-only buffer passed as an argument that is not const, and is only read. An access "
          "that the launch's scalar arguments switch off. Writing one component of a vector. Any "
          "transfer or map by the host.",
      .fix = "Give the object the flags for what kernels do with it.",
      .drivers =
          "PoCL ignores the flags. A driver may skip the upload of a write-only buffer, or map it "
          "without read permission.",
      .spec = "Creating Buffer Objects",
      .needsKernelCode = true,
      .make = makeRule<AccessFlagIgnored>};
}

}  // namespace bufscope::rules
