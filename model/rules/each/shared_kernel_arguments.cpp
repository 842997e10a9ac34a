#include <map>
#include <tuple>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class SharedKernelArguments : public Rule {
 public:
  using Rule::Rule;

  void onSetArgument(const Kernel& kernel, std::uint32_t index, const Call& call) override {
    const Kernel::Argument& old = kernel.arguments[index];
    if (!replaced_.empty()) replaced_.erase({kernel.created.call, call.thread, index});
    const bool sameObject =
        old.object && old.object->handle == call.inputs().get(wire::Field::Value);
    if (old.set.call == CallId{} || old.set.thread == call.thread || old.launched || sameObject)
      return;
    replaced_[{kernel.created.call, old.set.thread, index}] = {old.set, call};
  }

  void onCallBegin(const Process& process, const Call& launch) override {
    if (replaced_.empty() || launch.action() != wire::Action::Launch) return;
    const Kernel* kernel = process.objects.find<Kernel>(launch.inputs().get(wire::Field::Kernel));
    if (kernel == nullptr) return;
    const auto first = replaced_.lower_bound({kernel->created.call, launch.thread, 0});
    const auto last = replaced_.upper_bound({kernel->created.call, launch.thread, UINT32_MAX});
    if (first == last) return;
    report({Severity::Warning, launch},
           [&] { return explain(*kernel, std::get<2>(first->first), first->second); });
    replaced_.erase(first, last);
  }

  void onRelease(Object& object, const Moment&) override {
    if (object.type != ObjectType::Kernel || object.isHeld()) return;
    replaced_.erase(replaced_.lower_bound({object.created.call, ThreadId{}, 0}),
                    replaced_.upper_bound({object.created.call, ThreadId{UINT32_MAX}, UINT32_MAX}));
  }

 private:
  struct Replacement {
    Moment own;
    Moment other;
  };

  Explanation explain(const Kernel& kernel, std::uint32_t index,
                      const Replacement& replacement) const {
    return {.title = "Another thread replaced a kernel's argument before the launch",
            .message =
                fmt::format("This thread set argument {} of {}, but another thread set it again at "
                            "{} before this launch, which runs with that thread's value.",
                            index, named(kernel), place(replacement.other)),
            .fix =
                "Give each thread its own kernel object (clCreateKernel or clCloneKernel), or hold "
                "one lock from the first clSetKernelArg to the launch.",
            .related = {{"this thread sets it here", replacement.own},
                        {"another thread replaces it here", replacement.other}}};
  }

  /// By the kernel's creation, the thread whose value was lost, and the argument.
  std::map<std::tuple<CallId, ThreadId, std::uint32_t>, Replacement> replaced_;
};

}  // namespace

RuleKind shared_kernel_arguments() {
  return {
      .id = "shared-kernel-arguments",
      .severity = Severity::Warning,
      .summary =
          "A thread launches a kernel whose argument another replaced after this one set it.",
      .explanation =
          "Arguments belong to the kernel object and not to the thread, and clSetKernelArg is the "
          "one "
          "call that is not thread-safe on a shared object. This is reported when it has happened, "
          "since the program's locks cannot be seen.",
      .lookAlikes =
          "Threads that take turns under a lock. One thread that sets and another that launches.",
      .fix = "Use one kernel object for each thread.",
      .drivers = "All drivers are affected, whenever the threads interleave.",
      .spec = "Multiple Host Threads",
      .make = makeRule<SharedKernelArguments>};
}

}  // namespace bufscope::rules
