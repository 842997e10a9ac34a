#include <deque>
#include <unordered_map>

#include "model/rules/phrases.h"
#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class FreedInFlight : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused || command->isComplete() || command->action() == wire::Action::QueuedFree)
      return;
    if (command->reachesAll.any()) reachingAll_.push_back(command);
    forEachAllocation(*command, [&](BufferId id) { users_[id].push_back(command); });
  }

  void onComplete(const Command& command) override {
    dropComplete(reachingAll_);
    forEachAllocation(command, [this](BufferId id) {
      const auto users = users_.find(id);
      if (users != users_.end() && dropComplete(users->second)) users_.erase(users);
    });
  }

  void onFree(Memory& memory, const Call& call) override {
    if (const Command* user = latestUser(memory, nullptr))
      return blame(memory, call, *user, Severity::Error);
    for (const CommandPtr& launch : reachingAll_)
      if (!launch->isComplete() && launch->reachesAll[number(memory.info.grain)] &&
          launch->queue->owner == memory.owner && launch->call.call > memory.created.call)
        return blame(memory, call, *launch, Severity::Warning);
  }

  void onAdmit(const CommandPtr& command) override {
    if (command->action() != wire::Action::QueuedFree || command->hasFreeCallback) return;
    for (const Use& use : command->uses)
      if (const Command* user = latestUser(*use.memory, command.get()))
        blame(*use.memory, command->call, *user, Severity::Error);
  }

 private:
  template <typename Visit>
  static void forEachAllocation(const Command& command, Visit visit) {
    for (const Use& use : command.uses)
      if (const Memory& root = use.memory->root(); root.isAllocation()) visit(root.info.id);
    if (command.hostAllocation) visit(command.hostAllocation->info.id);
  }

  /// Gives whether none is left.
  static bool dropComplete(std::deque<CommandPtr>& commands) {
    while (!commands.empty() && commands.front()->isComplete()) commands.pop_front();
    return commands.empty();
  }

  /// One that is not known complete, nor sure to have ended before `free` starts.
  const Command* latestUser(const Memory& memory, const Command* free) const {
    const auto users = users_.find(memory.info.id);
    if (users == users_.end() || memory.adopted) return nullptr;
    for (auto user = users->second.rbegin(); user != users->second.rend(); ++user)
      if (!(*user)->isComplete() && (free == nullptr || !precedes(**user, *free)))
        return user->get();
    return nullptr;
  }

  void blame(const Memory& memory, const Moment& free, const Command& user, Severity severity) {
    report({severity, free, {&memory}}, [&] {
      const bool queued = wire::infoOf(free.api).action == wire::Action::QueuedFree;
      return Explanation{
          .title = "Shared memory is freed while a command may still use it",
          .message = fmt::format(
              "{} frees {}, and nothing {} for {}, which {}. Unlike clReleaseMemObject, a free "
              "does not wait for commands.",
              free.function(), named(memory), queued ? "makes it wait" : "has waited", named(user),
              severity == Severity::Error ? "uses it" : "may reach any allocation of this kind"),
          .fix = queued ? "Pass that command's event in the wait list, or put both on one in-order "
                          "queue."
                 : memory.info.kind == BufferKind::Usm
                     ? "Wait for that command first, or free with clMemBlockingFreeINTEL."
                     : "Wait for that command first, or free with clEnqueueSVMFree on its queue.",
          .related = {{"allocated here", memory.created},
                      {fmt::format("{} is enqueued here", named(user)), user.call}}};
    });
  }

  std::unordered_map<BufferId, std::deque<CommandPtr>> users_;
  std::deque<CommandPtr> reachingAll_;
};

}  // namespace

RuleKind freed_in_flight() {
  return {
      .id = "freed-in-flight",
      .severity = Severity::Error,
      .summary = "SVM or USM is freed while a command that uses it is not known to be complete.",
      .explanation =
          "Commands hold no reference to shared memory, and clSVMFree and clMemFreeINTEL need not "
          "wait for them. A kernel uses its pointer arguments and what clSetKernelExecInfo lists, "
          "and a queued unmap or the host's side of a transfer counts too. It is a warning where "
          "the kernel has only been allowed to reach all USM of that kind.",
      .lookAlikes =
          "A free after a wait. clEnqueueSVMFree behind the users, or clSVMFree in its callback. "
          "clMemBlockingFreeINTEL. Freeing SVM that is still mapped.",
      .fix = "Wait for the commands first, or enqueue the free behind them.",
      .drivers =
          "Some drivers wait all the same, and a short kernel has usually ended. Elsewhere it "
          "writes into memory that has been reused, or faults.",
      .spec = "Shared Virtual Memory: SVM Sharing Granularity",
      .precedence = Precedence::First,
      .make = makeRule<FreedInFlight>};
}

}  // namespace bufscope::rules
