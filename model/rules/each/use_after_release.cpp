#include <map>

#include "model/rules/holding_events.h"
#include "model/rules/leak_rule.h"

namespace bufscope::rules {
namespace {

class UseAfterRelease : public Rule {
 public:
  using Rule::Rule;

  void onCallBegin(const Process& process, const Call&) override { process_ = &process; }

  void onUseAfterRelease(Object& object, const Call& call,
                         const Kernel::Argument* argument) override {
    const Severity severity = isKeptAlive(object) ? Severity::Warning : Severity::Error;
    // Each further line that uses the object follows from the same early release.
    const auto [first, isFirst] =
        firstUses_.try_emplace(object.released.call, FirstUse{call, severity});
    if (!isFirst && siteOf(first->second.call) != siteOf(call) &&
        severity <= first->second.severity)
      return attach(first->second.call, fmt::format("used again by {}", call.function()), call);
    first->second.severity = std::max(first->second.severity, severity);
    if (firstUses_.size() > kRememberedObjects) firstUses_.erase(firstUses_.begin());
    report({.severity = severity,
            .at = call,
            .buffers = memoriesOf(object),
            .cause = object.released.stack},
           [&] { return explain(object, call, argument, severity); });
  }

  void onExcessRelease(Object& object, const Call& call) override {
    if (!object.usedAfterRelease) return;
    FirstUse& first =
        firstUses_.try_emplace(object.released.call, FirstUse{call, Severity::Note}).first->second;
    if (std::exchange(first.severity, Severity::Error) != Severity::Error)
      report({Severity::Error, first.call, memoriesOf(object)},
             [&] { return explain(object, first.call, nullptr, Severity::Error); });
    suspect(call);
    attach(first.call, "released again here, once too often", call);
  }

 private:
  static constexpr std::size_t kRememberedObjects = 4096;

  struct FirstUse {
    Moment call;
    Severity severity;
  };

  static bool isKeptAlive(const Object& object) {
    if (object.type == ObjectType::Event) {
      const CommandPtr command = static_cast<const Event&>(object).command.lock();
      return command && !command->isComplete();
    }
    if (object.type != ObjectType::Memory) return object.isAlive();
    const auto& memory = static_cast<const Memory&>(object);
    // A kernel may be given freed USM, as long as it does not follow the pointer.
    if (memory.isAllocation())
      return memory.info.kind == BufferKind::Usm || memory.info.destroyed == kOpenEnd;
    return memory.isAlive() || (memory.heldEvents > 0 && memory.info.destroyed == kOpenEnd);
  }

  Explanation explain(const Object& object, const Moment& call, const Kernel::Argument* argument,
                      Severity severity) const {
    if (asAllocation(object) != nullptr)
      return {
          .title = "Freed memory is used",
          .message = fmt::format("{} uses {}, which was freed at {}.", call.function(),
                                 named(object), place(object.released)),
          .fix =
              "Free it after its last use, and after you release any buffer that uses it as host "
              "memory.",
          .related = {{"allocated here", object.created},
                      {"set as an argument here", argument != nullptr ? argument->set : Moment()},
                      {"freed here", object.released}}};
    Explanation text{
        .title = fmt::format("A released {} is used", nameOf(object.type)),
        .message = fmt::format("{} uses {}, whose last reference was released at {}.",
                               call.function(), named(object), place(object.released)),
        .fix = "Release it after its last use, or retain it for whoever still needs it.",
        .related = {{"created here", object.created},
                    {"last reference released here", object.released}}};
    if (argument != nullptr) {
      text.message += " clSetKernelArg does not retain the object.";
      text.fix = "Release it after the kernel is enqueued, or set another argument.";
      text.related.push_back({"set as an argument here", argument->set});
    }
    if (severity == Severity::Warning)
      text.message += " It works only while a command or another object happens to keep it alive.";
    explainHoldingEvents(text, object, *process_, findings().stacks());
    return text;
  }

  const Process* process_ = nullptr;
  std::map<CallId, FirstUse> firstUses_;  ///< By the release.
};

}  // namespace

RuleKind use_after_release() {
  return {
      .id = "use-after-release",
      .severity = Severity::Error,
      .summary = "A call or a kernel argument uses an object that the program has released.",
      .explanation =
          "After its last release a handle is invalid, and drivers do not check. clSetKernelArg "
          "takes no reference, so an argument must live until the launch is enqueued. It is a "
          "warning while a queued command or another object still keeps the object alive. A "
          "further release of it is part of the same finding.",
      .lookAlikes =
          "A release right after the enqueue. An argument that is replaced before the next launch. "
          "The event in its own callback. A handle that a query gave out. A parent that is "
          "released "
          "before its sub-buffers.",
      .fix = "Move the release after the last use.",
      .drivers =
          "Rusticl keeps kernel arguments alive and hides it. PoCL aborts or corrupts its heap, "
          "and "
          "any driver may have given the address to a new object.",
      .spec = "Glossary: Valid Object; Setting Kernel Arguments",
      .precedence = Precedence::First,
      .make = makeRule<UseAfterRelease>};
}

}  // namespace bufscope::rules
