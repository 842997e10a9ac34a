#include <fmt/format.h>

#include <map>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/process.h"

namespace bufscope::rules {
namespace {

using wire::Action;
using wire::Field;

class ArgumentSizeMismatch : public Rule {
 public:
  using Rule::Rule;

  void onCallBegin(const Process& process, const Call& call) override {
    if (call.api != wire::Api::clSetKernelArg) return;
    const wire::Record inputs = call.inputs();
    const Kernel* kernel = process.objects.find<Kernel>(inputs.get(Field::Kernel));
    if (kernel == nullptr || !kernel->signature || !kernel->signature->facts) return;
    const auto& parameters = kernel->signature->facts->parameters;
    const std::uint64_t index = inputs.get(Field::Index);
    if (index >= parameters.size() || parameters[index].kind != ParameterKind::Value) return;
    const std::uint64_t wanted = parameters[index].layout.size;
    if (wanted == 0 || wanted == inputs.get(Field::Size)) return;
    suspect(call);
    open_[keyOf(call)] = {call, kernel->signature, index, inputs.get(Field::Size),
                          index < kernel->values.size() && kernel->values[index].size == wanted};
  }

  void onCallEnd(const Call& call) override {
    if (open_.empty() || call.isCallback || !call.inputs().has(Field::Kernel)) return;
    if (call.action() == Action::SetArgument) {
      const auto found = open_.find(keyOf(call));
      if (found == open_.end()) return;
      if (call.status != 0) return void(found->second.isRefused = true);
      // The driver has taken the wrong size, or the program has found the right one by trial.
      blame(found->second, found->second.call.call == call.call ? Severity::Error : Severity::Note);
      open_.erase(found);
    } else if (call.action() == Action::Launch) {
      std::erase_if(open_, [&](const auto& each) {
        const auto& [process, kernel, index] = each.first;
        if (process != call.process || kernel != call.inputs().get(Field::Kernel)) return false;
        blame(each.second, Severity::Error);
        if (call.status != 0) suspect(call);
        return true;
      });
    }
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(open_, [&](const auto& each) {
      const Mismatch& mismatch = each.second;
      if (mismatch.call.process != process.info.id) return false;
      blame(mismatch,
            mismatch.wasSetRight && mismatch.isRefused ? Severity::Note : Severity::Error);
      return true;
    });
  }

 private:
  using Key = std::tuple<ProcessId, std::uint64_t, std::uint64_t>;

  struct Mismatch {
    Moment call;
    LocalPtr<const KernelSignature> kernel;
    std::uint64_t index = 0;
    std::uint64_t given = 0;
    bool wasSetRight = false;
    bool isRefused = false;
  };

  static Key keyOf(const Call& call) {
    return {call.process, call.inputs().get(Field::Kernel), call.inputs().get(Field::Index)};
  }

  static std::string layoutText(const ValueLayout& layout) {
    constexpr std::size_t kMostListed = 8;
    if (layout.members.size() < 2 || layout.members.size() > kMostListed) return "";
    std::vector<std::string> places;
    places.reserve(layout.members.size());
    for (const Member& member : layout.members)
      places.push_back(fmt::format("{} at {}", member.name, member.offset));
    return fmt::format(" Its members' offsets are {}.", listText(places));
  }

  void blame(const Mismatch& mismatch, Severity severity) {
    report({severity, mismatch.call}, [&] {
      const ParameterFacts& parameter = mismatch.kernel->facts->parameters[mismatch.index];
      return Explanation{
          .title = "A kernel argument has the wrong size",
          .message = fmt::format(
              "clSetKernelArg passes {} for '{}' of kernel '{}', but its type {} has {}.{} {}",
              counted(mismatch.given, "byte"), parameter.name, mismatch.kernel->name,
              parameter.type, countText(parameter.layout.size), layoutText(parameter.layout),
              severity == Severity::Note ? "The call fails, and no launch depends on it."
              : mismatch.isRefused       ? "The call fails, so the argument is not set."
                                         : "The kernel gets wrong values."),
          .fix =
              "Use the cl_ type that matches the kernel's, also inside structs. A 3-component "
              "vector has the size and alignment of a 4-component vector."};
    });
  }

  std::map<Key, Mismatch> open_;
};

}  // namespace

RuleKind argument_size_mismatch() {
  return {.id = "argument-size-mismatch",
          .severity = Severity::Error,
          .summary = "An argument that is passed by value has another size than the kernel's type.",
          .explanation =
              "The size is compared with that of the type in the kernel's code. They differ when "
              "the host passes a size_t or a double for an int or a float, or lays a struct out "
              "without OpenCL's alignment. It is a note if the driver refuses the call, no "
              "launch depends on it, and the program passes the right size as well.",
          .lookAlikes = "Another type of the same size. The size of a local pointer's memory.",
          .fix = "Use the cl_ types on the host, also inside structs.",
          .drivers =
              "PoCL does not check the size of a struct, and the kernel reads past what was "
              "copied. Most others refuse the call, and the launch after it.",
          .spec = "Setting Kernel Arguments",
          .needsKernelCode = true,
          .make = makeRule<ArgumentSizeMismatch>};
}

}  // namespace bufscope::rules
