#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <set>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

using wire::Action;
using wire::Field;

/// Whether a program has checked a status cannot be seen. What it does next can: it makes up for
/// the call, or it goes on to rely on what the call should have done.
enum class FollowUp {
  Unrelated,
  MakesUp,
  Fetches,  ///< It reads what a kernel might have written: for the result, or to compute on the
            ///< host.
  Relies
};

struct Failure {
  Call call;
  std::vector<Use> uses;    ///< What it was to work on.
  std::vector<Use> inputs;  ///< What a launch was to read.
  std::optional<Call> fetch;
  bool createdOtherSince = false;
  bool isMistake = false;

  Action action() const { return call.action(); }
  std::uint64_t input(Field field) const { return call.inputs().get(field); }
};

bool createsMemory(const Call& call) {
  return wire::infoOf(call.api).result.field == Field::Memory;
}

bool isOutOfRange(const Use& use) {
  const Memory& memory = *use.memory;
  return !memory.adopted && !memory.image && use.region.end() > memory.whole().end();
}

bool isReported(const Call& call) {
  const Action action = call.action();
  if (createsMemory(call)) return true;
  return action == Action::SetArgument ||
         (wire::enqueues(action) && action != Action::Marker && action != Action::Barrier);
}

/// Whether no device would take the call, so that it is no way to ask what this one can do.
bool isMistake(const Call& call) {
  switch (call.status) {
    case CL_INVALID_CONTEXT:
      return true;
    case CL_INVALID_COMMAND_QUEUE:
    case CL_INVALID_MEM_OBJECT:
    case CL_INVALID_KERNEL:
    case CL_INVALID_KERNEL_ARGS:
    case CL_INVALID_PROGRAM_EXECUTABLE:
    case CL_INVALID_EVENT_WAIT_LIST:
    case CL_INVALID_HOST_PTR:
    case CL_MEM_COPY_OVERLAP:
      return isReported(call);
    case CL_INVALID_VALUE:
      return call.command && std::ranges::any_of(call.command->uses, isOutOfRange);
    default:
      return false;
  }
}

bool namesNullMemory(const Call& call) {
  for (std::size_t i = 0; i < call.fields.size(); ++i)
    if (typeOf(call.fields[i]) == ObjectType::Memory && call.values[i] == 0) return true;
  return false;
}

FollowUp afterCreation(const Failure& failure, const Call& next) {
  if (next.thread != failure.call.thread) return FollowUp::Unrelated;
  if (namesNullMemory(next) && wire::enqueues(next.action())) return FollowUp::Relies;
  const bool createsAgain =
      next.status == 0 && next.api == failure.call.api && next.stack == failure.call.stack;
  return createsAgain ? FollowUp::MakesUp : FollowUp::Unrelated;
}

FollowUp afterArgument(const Failure& failure, const Call& next) {
  if (next.inputs().get(Field::Kernel) != failure.input(Field::Kernel)) return FollowUp::Unrelated;
  if (next.action() == Action::Launch) return FollowUp::Relies;
  const bool setsAgain = next.action() == Action::SetArgument && next.status == 0 &&
                         next.inputs().get(Field::Index) == failure.input(Field::Index);
  return setsAgain || next.action() == Action::Release ? FollowUp::MakesUp : FollowUp::Unrelated;
}

bool takesSameInput(const Failure& failure, const Command& next) {
  return failure.inputs.empty() ||
         std::ranges::find_first_of(failure.inputs, next.uses, {}, &Use::memory, &Use::memory) !=
             failure.inputs.end();
}

bool isSureOutput(const Use& use) {
  return (use.access == Access::Write && !use.mayRead()) || use.memory->hasFlag(CL_MEM_WRITE_ONLY);
}

FollowUp afterUse(const Failure& failure, const Use& missed, const Command& next, const Use& use) {
  const Action action = next.action();
  if (action == Action::Unmap)
    return failure.action() == Action::Map && next.hostAddress == 0 ? FollowUp::Relies
                                                                    : FollowUp::Unrelated;
  if (next.refused) return FollowUp::Unrelated;
  const bool hostWrites = action == Action::Map && (next.flags & ~cl_map_flags{CL_MAP_READ}) != 0;
  const bool hostReads =
      !next.isKernels(use) && (use.access == Access::Read || action == Action::Map);

  if (failure.action() == Action::Acquire)
    return action == Action::Acquire    ? FollowUp::MakesUp
           : use.access != Access::None ? FollowUp::Relies
                                        : FollowUp::Unrelated;
  if (missed.writes()) {
    // After a launch, another kernel that may write the result may be the fallback.
    const bool isLaunch = failure.action() == Action::Launch;
    if (hostWrites || (use.access == Access::Write && !use.reads())) return FollowUp::MakesUp;
    if (isLaunch && use.writes() && !failure.fetch && takesSameInput(failure, next))
      return FollowUp::MakesUp;
    const bool isDeclaredOutput = missed.overwrites() || missed.memory->hasFlag(CL_MEM_WRITE_ONLY);
    if (isLaunch && hostReads && !isDeclaredOutput) return FollowUp::Fetches;
    return hostReads || use.access != Access::None ? FollowUp::Relies : FollowUp::Unrelated;
  }
  // The host was to get at the data. If a kernel comes first, the program has gone on without it.
  if (!next.isKernels(use))
    return hostReads || use.writes() ? FollowUp::MakesUp : FollowUp::Unrelated;
  return failure.action() == Action::Map || use.writes() ? FollowUp::Relies : FollowUp::Unrelated;
}

FollowUp afterCommand(const Failure& failure, const Call& next) {
  if (!next.command) return FollowUp::Unrelated;
  if (failure.action() == Action::Launch && next.action() == Action::Launch && next.status == 0 &&
      !failure.fetch && next.inputs().get(Field::Kernel) == failure.input(Field::Kernel))
    return FollowUp::MakesUp;
  if (failure.action() == Action::Unmap && next.api == failure.call.api && next.status == 0 &&
      next.inputs().get(Field::Pointer) == failure.input(Field::Pointer))
    return FollowUp::MakesUp;
  FollowUp followUp = FollowUp::Unrelated;
  for (const Use& missed : failure.uses) {
    for (const Use& use : next.command->uses) {
      if (&use.memory->root() != &missed.memory->root()) continue;
      const FollowUp each = afterUse(failure, missed, *next.command, use);
      if (each == FollowUp::MakesUp) return each;
      followUp = std::max(followUp, each);
    }
  }
  return followUp;
}

FollowUp followUpOf(const Failure& failure, const Call& next) {
  if (failure.action() == Action::SetArgument) return afterArgument(failure, next);
  return wire::enqueues(failure.action()) ? afterCommand(failure, next)
                                          : afterCreation(failure, next);
}

/// Whether a call that makes up for it is a retry or a fallback, and not merely the next use.
bool takesItsPlace(const Failure& failure, const Call& next) {
  return next.api == failure.call.api || next.action() == Action::Map ||
         failure.action() == Action::Map;
}

class FailedCall : public Rule {
 public:
  using Rule::Rule;

  void onCallEnd(const Call& call) override {
    if (call.isCallback) return;
    const bool isTrial = noteLaunch(call);
    if (call.status == 0 && undecided_.empty()) return;
    bool isConsequence = false;
    for (auto failure = undecided_.begin(); failure != undecided_.end();) {
      const FollowUp followUp =
          failure->call.process == call.process ? followUpOf(*failure, call) : FollowUp::Unrelated;
      failure->createdOtherSince |= call.status == 0 && createsMemory(call);
      if (followUp == FollowUp::Fetches && !failure->fetch)
        failure->fetch.emplace(call).command = nullptr;
      if (followUp == FollowUp::MakesUp) {
        failure->isMistake &= !takesItsPlace(*failure, call);
        blameAlone(*failure);
      }
      if (followUp == FollowUp::Relies) blame(*failure, &call, severityOf(*failure));
      isConsequence |= followUp == FollowUp::Relies;
      failure = followUp == FollowUp::MakesUp || followUp == FollowUp::Relies
                    ? undecided_.erase(failure)
                    : std::next(failure);
    }
    if (call.status == 0 || isConsequence) return;
    if (call.status <= CL_INVALID_VALUE && call.action() != Action::Release) noteRefusal(call);
    if (isBlamed(call)) return attach(call, "the call fails with " + statusText(call.status), call);
    if (isTrial)
      blame({call, call.command->uses}, nullptr, Severity::Note);
    else if (isReported(call) || (isMistake(call) && (call.command || call.blocks)))
      add(call);
  }

  void onSetArgument(const Kernel& kernel, std::uint32_t index, const Call& call) override {
    if (undecided_.empty() || call.inputs().find(Field::Value) != 0U || !kernel.signature ||
        index >= kernel.signature->parameters.size() ||
        kernel.signature->parameters[index].use == wire::ArgumentUse::NotMemory)
      return;
    undecided_.remove_if([&](const Failure& failure) {
      if (!createsMemory(failure.call) || failure.call.thread != call.thread) return false;
      // The other buffer may have been a fallback, and the null argument an optional one.
      blame(failure, &call, failure.createdOtherSince ? Severity::Warning : Severity::Error);
      return true;
    });
  }

  void onProcessEnd(const Process& process) override {
    undecided_.remove_if([&](const Failure& failure) {
      if (failure.call.process == process.info.id) decideAtLast(failure);
      return failure.call.process == process.info.id;
    });
  }

 private:
  /// It bounds the cost of each call. The oldest then counts as handled.
  static constexpr std::size_t kMaxUndecided = 32;

  /// Whether it is a launch whose sizes the device refuses, right after the same kernel has run
  /// with others. A tuner does that, and its buffers hold the earlier result.
  bool noteLaunch(const Call& call) {
    if (!call.command) return false;
    const bool followsItself = call.command->kernel && call.command->kernel == lastRun_ &&
                               std::ranges::equal(call.command->uses, lastArguments_, {},
                                                  [](const Use& use) { return use.memory.get(); });
    if (call.status == 0 && call.action() == Action::Launch) {
      lastRun_ = call.command->kernel;
      lastArguments_.clear();
      for (const Use& use : call.command->uses) lastArguments_.push_back(use.memory.get());
    } else if (call.status == 0 &&
               (std::ranges::any_of(call.command->uses, &Use::writes) ||
                (call.action() == Action::Unmap && call.command->flags != CL_MAP_READ))) {
      lastRun_ = nullptr;  // It has new input, so the earlier result is out of date.
    }
    return followsItself &&
           (call.status == CL_INVALID_WORK_GROUP_SIZE || call.status == CL_INVALID_WORK_ITEM_SIZE ||
            call.status == CL_OUT_OF_RESOURCES);
  }

  void add(const Call& call) {
    Failure& failure = undecided_.emplace_back(Failure{call});
    failure.call.command = nullptr;
    failure.isMistake = isMistake(call);
    if (call.command && call.action() != Action::Unmap && call.action() != Action::Migrate) {
      failure.uses = call.command->uses;
      if (call.action() == Action::Launch)
        std::ranges::copy_if(failure.uses, std::back_inserter(failure.inputs),
                             [](const Use& use) { return use.access == Access::Read; });
      // Of a command with a result, only the result is missed.
      if (call.action() == Action::Launch || std::ranges::any_of(failure.uses, &Use::writes))
        std::erase_if(failure.uses, [](const Use& use) { return !use.writes(); });
    }
    if (undecided_.size() <= kMaxUndecided) return;
    omit(Omission::ManyFailures);
    decideAtLast(undecided_.front());
    undecided_.pop_front();
  }

  static Severity severityOf(const Failure& failure) {
    const bool mayHaveNoResult =
        failure.action() == Action::Launch && std::ranges::none_of(failure.uses, isSureOutput);
    return mayHaveNoResult ? Severity::Warning : Severity::Error;
  }

  void decideAtLast(const Failure& failure) {
    failure.fetch ? blame(failure, &*failure.fetch, severityOf(failure)) : blameAlone(failure);
  }

  void noteRefusal(const Call& call) { refusals_[{call.process, call.api}].insert(call.status); }

  /// A test of a driver has one function refused in several ways.
  bool isProvoked(const Call& call) const {
    constexpr std::size_t kWaysOfATest = 3;
    const auto found = refusals_.find({call.process, call.api});
    return found != refusals_.end() && found->second.size() >= kWaysOfATest;
  }

  /// For one that no later call relies on.
  void blameAlone(const Failure& failure) {
    if (!failure.isMistake || (createsMemory(failure.call) && failure.createdOtherSince))
      return blame(failure, nullptr, Severity::Note);
    postpone(failure.call, [this, failure](const EvidenceWait& waited) {
      constexpr Time kTimeForATest = 2'000'000'000;
      const bool isTest = isProvoked(failure.call);
      if (!isTest && !waited.over && waited.now < failure.call.time + kTimeForATest) return false;
      blame(failure, nullptr, isTest ? Severity::Note : Severity::Error);
      return true;
    });
  }

  void blame(const Failure& failure, const Call* reliance, Severity severity) {
    Occurrence occurrence{severity, failure.call};
    for (const Use& use : failure.uses) occurrence.buffers.push_back(use.memory.get());
    report(occurrence, [&] { return explain(failure, reliance, severity); });
  }

  static std::string hintFor(const Failure& failure) {
    for (const Use& use : failure.uses) {
      const Memory& memory = *use.memory;
      if (isOutOfRange(use))
        return fmt::format(" It asks for {} of {}, which has {}.", rangeText(memory, use.region),
                           named(memory), counted(memory.info.bytes, "byte"));
    }
    return failure.call.status == CL_INVALID_CONTEXT
               ? " Its queue, events, kernel and memory objects must all be of one context."
               : "";
  }

  Explanation explain(const Failure& failure, const Call* reliance, Severity severity) const {
    const Call& call = failure.call;
    Explanation text{
        .title = fmt::format("{} fails{}", call.function(),
                             reliance != nullptr ? ", and the program continues" : ""),
        .message = fmt::format("{} returns {}.{}", call.function(), statusText(call.status),
                               hintFor(failure)),
        .fix = "Nothing, if the program expects this. Otherwise correct the arguments."};
    if (reliance == nullptr && severity != Severity::Note) {
      text.message += " These arguments are invalid on every device, and the call does nothing.";
      text.fix = "Correct the arguments, and check the status of this call.";
      return text;
    }
    if (reliance == nullptr) {
      text.message += " The program tries again, or no later call depends on it.";
      return text;
    }
    text.message += fmt::format(
        " The program does not try again, and continues with {} at {} as if the call had worked.",
        reliance->function(), place(*reliance));
    text.fix = "Correct the arguments, and check the status of this call.";
    text.related.push_back({reliance->status != 0
                                ? "this call then fails with " + statusText(reliance->status)
                                : "this call depends on it",
                            *reliance});
    return text;
  }

  std::list<Failure> undecided_;
  std::map<std::pair<ProcessId, wire::Api>, std::set<std::int32_t>> refusals_;
  LocalPtr<const KernelSignature> lastRun_;
  std::vector<const Memory*> lastArguments_;
};

}  // namespace

RuleKind failed_call() {
  return {
      .id = "failed-call",
      .severity = Severity::Error,
      .summary = "A memory, transfer, argument or launch call fails.",
      .explanation =
          "It is an error when the program continues, with no retry, to a call that depends on the "
          "failed one: it uses the buffer that was not written, launches with the argument that "
          "was not set, or passes the null handle on. So is a status that every device would "
          "return, such as that for an object of another context or a range past a buffer's end. "
          "It is a note when the program retries, falls back or stops at a device's limit, when a "
          "kernel that has just run on the same input is refused other work-group sizes, and when "
          "one function is refused in three or more ways, as in a test of a driver. A failed "
          "launch is at most a warning unless its kernel surely has an output.",
      .lookAlikes =
          "Queries that fail. A failure that another rule explains is added to that finding.",
      .fix = "Check each status, and correct the arguments.",
      .drivers =
          "Limits differ: a work-group size, an allocation or an image format that a desktop "
          "accepts "
          "may be refused on a board.",
      .spec = "The failed function's list of errors",
      .precedence = Precedence::Last,
      .make = makeRule<FailedCall>};
}

}  // namespace bufscope::rules
