#include <set>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class UseAfterFork : public Rule {
 public:
  using Rule::Rule;

  void onCallBegin(const Process& process, const Call& call) override {
    if (!process.forkedFrom || reported_.contains(process.info.id)) return;
    for (std::size_t i = 0; i < call.fields.size(); ++i) {
      const auto type = typeOf(call.fields[i]);
      const Object* inherited = type ? inheritedBy(process, *type, call.values[i]) : nullptr;
      if (inherited == nullptr) continue;
      reported_.insert(process.info.id);  // Its later calls are the same mistake.
      return report({Severity::Warning, call}, [&] { return explain(process, call, *inherited); });
    }
    const Moment* started = driverStartOf(process);
    if (started == nullptr || wire::infoOf(call.api).result.field != wire::Field::Context) return;
    reported_.insert(process.info.id);
    report({Severity::Warning, call}, [&] { return explainContext(process, call, *started); });
  }

 private:
  static const Object* inheritedBy(const Process& child, ObjectType type, std::uint64_t handle) {
    const Object* own = child.objects.find(type, handle);
    if (own != nullptr && !own->adopted) return nullptr;
    for (const Process* parent = child.forkedFrom.get(); parent != nullptr;
         parent = parent->forkedFrom.get())
      if (const Object* object = parent->objects.find(type, handle);
          object != nullptr && !object->adopted)
        return object;
    return nullptr;
  }

  static const Moment* driverStartOf(const Process& child) {
    for (const Process* parent = child.forkedFrom.get(); parent != nullptr;
         parent = parent->forkedFrom.get())
      if (parent->firstCall.call != CallId{} && !parent->forkedBeforeFirstCall)
        return &parent->firstCall;
    return nullptr;
  }

  static Explanation explainContext(const Process& child, const Call& call, const Moment& started) {
    return {.title = "A forked child uses a driver that its parent had started",
            .message = fmt::format("Process {} calls {}, but its parent had used OpenCL before the "
                                   "fork. A context of its own does not help: the driver's threads "
                                   "and its connection to the device do not survive a fork.",
                                   child.info.pid, call.function()),
            .fix =
                "Fork before the first OpenCL call, or have the child exec. In Python, use "
                "multiprocessing's spawn method.",
            .related = {{"the parent starts the driver here", started}}};
  }

  static Explanation explain(const Process& child, const Call& call, const Object& object) {
    return {.title = "A forked child uses its parent's OpenCL objects",
            .message = fmt::format(
                "Process {} passes {}, which its parent created before the fork, to {}. The "
                "driver's threads and its connection to the device do not survive a fork.",
                child.info.pid, named(object), call.function()),
            .fix =
                "Fork before the first OpenCL call, or have the child exec. A child that needs no "
                "OpenCL should leave by _exit, which runs no destructors.",
            .related = {{"the parent creates it here", object.created}}};
  }

  std::set<ProcessId> reported_;
};

}  // namespace

RuleKind use_after_fork() {
  return {
      .id = "use-after-fork",
      .severity = Severity::Warning,
      .summary =
          "A forked child uses its parent's OpenCL objects, or the driver that its parent had "
          "started.",
      .explanation =
          "A child gets a copy of the driver's memory but none of its threads. The specification "
          "promises nothing across a fork, and even listing the platforms starts some drivers. "
          "Each child's first call on an inherited object, or that creates a context, is reported.",
      .lookAlikes = "A child that execs, or makes no OpenCL call. A fork before the first call.",
      .fix = "Fork first, and set OpenCL up in each process.",
      .drivers =
          "Calls that only touch the host's bookkeeping seem to work. The first wait hangs on "
          "PoCL, "
          "whose worker threads are gone.",
      .spec = "Multiple Host Threads (it is silent on fork)",
      .precedence = Precedence::First,
      .make = makeRule<UseAfterFork>};
}

}  // namespace bufscope::rules
