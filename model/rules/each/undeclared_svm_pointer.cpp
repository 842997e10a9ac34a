#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/allocation_events.h"

namespace bufscope::rules {
namespace {

class UndeclaredSvmPointer : public Rule {
 public:
  using Rule::Rule;

  void onUndeclaredUse(const UndeclaredUse& use) override {
    report(
        {.severity = use.access != nullptr && isTraced(use) ? Severity::Error : Severity::Warning,
         .at = use.launch->call,
         .buffers = {use.memory.get()},
         .evidence = use.access != nullptr ? Evidence::Measured : Evidence::Inferred},
        [&] { return explain(use); });
  }

 private:
  static bool isTraced(const UndeclaredUse& use) { return use.holder || use.parameter; }

  static std::string pathText(const UndeclaredUse& use) {
    if (!isTraced(use))
      return fmt::format("{} follows pointers from memory, and may reach {} through one.",
                         capitalised(named(*use.launch)), named(*use.memory));
    return fmt::format("{} can reach {} through the pointer at byte {} of {}.",
                       capitalised(named(*use.launch)), named(*use.memory), countText(use.offset),
                       use.holder ? named(*use.holder)
                                  : parameterText(*use.launch, Use{.parameter = *use.parameter}));
  }

  static Explanation explain(const UndeclaredUse& use) {
    const bool isUsm = use.memory->info.kind == BufferKind::Usm;
    Explanation text{
        .title = fmt::format("A kernel {} shared memory that its launch does not declare",
                             use.access != nullptr && isTraced(use) ? "uses" : "can reach"),
        .message = pathText(use) +
                   " That allocation is neither an argument nor listed with clSetKernelExecInfo, "
                   "so the driver need not make it available.",
        .fix = fmt::format(
            "Before the launch, list it with clSetKernelExecInfo and {}. Each such "
            "call replaces the kernel's whole list.",
            isUsm ? "CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL" : "CL_KERNEL_EXEC_INFO_SVM_PTRS"),
        .related = {{"allocated here", use.memory->created}}};
    if (use.access == nullptr) return text;
    text.message += use.access->fact.kind == wire::FactKind::StaleLoad
                        ? " It was read while the launch ran."
                        : " Its bytes changed while it was not mapped and the launch could run.";
    if (!isTraced(use)) text.fix += " If the host accessed it, map it first.";
    return text;
  }
};

}  // namespace

RuleKind undeclared_svm_pointer() {
  return {
      .id = "undeclared-svm-pointer",
      .severity = Severity::Error,
      .summary = "A kernel can reach SVM or USM that was not declared with clSetKernelExecInfo.",
      .explanation =
          "The driver prepares only a kernel's arguments and what clSetKernelExecInfo lists. It is "
          "a warning when the kernel's code follows pointers from memory or from a value, and the "
          "host has stored one there that leads to another allocation. It is an error once that "
          "allocation is seen to be touched. Pointers are looked for in the first 64 KiB that the "
          "host writes at a time, or 4 KiB at a call that has often had none.",
      .lookAlikes =
          "Pointers within one allocation, or into another argument. A kernel that follows no "
          "pointer. USM of a kind that the kernel may reach all of. Memory from malloc, on a "
          "device that takes any pointer.",
      .fix = "List the allocation with clSetKernelExecInfo.",
      .drivers =
          "It works where kernels share the host's address space (PoCL). A GPU may fault, or see "
          "old contents.",
      .spec = "Setting Kernel Arguments",
      .needsKernelCode = true,
      .make = makeRule<UndeclaredSvmPointer>};
}

}  // namespace bufscope::rules
