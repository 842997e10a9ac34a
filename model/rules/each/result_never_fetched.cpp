#include <algorithm>
#include <map>
#include <set>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class ResultNeverFetched : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    for (const Use& use : command->uses) takeResult(*command, use);
    if (command->refused || std::ranges::none_of(command->uses, [&](const Use& use) {
          return command->isKernels(use) && use.writes() && use.memory->hostAddress != 0;
        }))
      return;
    const auto launch = std::make_shared<Launch>(Launch{command, hasUnseenOutput(*command)});
    for (const Use& use : command->uses)
      if (command->isKernels(use) && use.writes())
        results_[use.memory->root().info.id] = {launch, &use};
    if (results_.size() < sweepAt_) return;
    std::erase_if(results_, [](const auto& entry) { return entry.second.isExcused(); });
    sweepAt_ = 2 * results_.size() + 64;
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(results_, [&](const auto& entry) {
      const Result& result = entry.second;
      const Memory& memory = *result.use->memory;
      const Command& launch = *result.launch->command;
      if (memory.info.process != process.info.id) return false;
      // Without a wait the host cannot be reading the array: the work was simply dropped.
      if (!result.isExcused() && memory.hostAddress != 0 && !memory.hasFlag(CL_MEM_READ_ONLY) &&
          !memory.root().hasUnseenUsers() && launch.isComplete() && !launch.cancelled &&
          (process.endedOrderly || !memory.root().isAlive()) &&
          !fetchedFrom_.contains({siteOf(launch.call), result.use->parameter}) &&
          !sharesHostMemory(memory) &&
          !findings().concerns("host-read-outside-map", memory.root().info.id))
        judge(result.launch->command, *result.use);
      return true;
    });
  }

 private:
  struct Launch {
    CommandPtr command;
    bool hasOtherResult = false;
  };
  struct Result {
    /// Unless it is declared as an output it may be scratch, as long as the launch has another
    /// result.
    bool isExcused() const {
      const bool isOutput = use->overwrites() || use->memory->hasFlag(CL_MEM_WRITE_ONLY);
      return launch->hasOtherResult && !isOutput;
    }
    std::shared_ptr<Launch> launch;
    const Use* use = nullptr;
  };

  void judge(const CommandPtr& launch, const Use& use) {
    postpone(launch->call, [this, launch, &use](const EvidenceWait& waited) {
      const auto access = accessOf(*launch, use, waited);
      // The last launch may only have written the result of the one before once more.
      const bool isKnown = access == Access::Write || use.code || isSeenToWrite(*launch, use) ||
                           use.memory->hasFlag(CL_MEM_WRITE_ONLY);
      if (access && (access != Access::Read || isSeenToWrite(*launch, use)))
        report({isKnown ? Severity::Warning : Severity::Note, launch->call, {use.memory.get()}},
               [&] { return explain(*launch, use); });
      return access.has_value();
    });
  }

  /// Such as shared virtual memory.
  static bool hasUnseenOutput(const Command& launch) {
    if (!launch.kernel) return true;
    for (std::uint32_t index = 0; index < launch.kernel->parameters.size(); ++index) {
      const wire::ArgumentUse declared = launch.kernel->parameters[index].use;
      const bool isDecided = launch.settings && index < launch.settings->accesses.size() &&
                             launch.settings->accesses[index];
      const bool mayWrite =
          isDecided
              ? launch.settings->accesses[index]->stores != Likelihood::Never
              : declared == wire::ArgumentUse::MayWrite || declared == wire::ArgumentUse::Writes;
      if (mayWrite && std::ranges::count(launch.uses, index, &Use::parameter) == 0) return true;
    }
    return false;
  }

  void takeResult(const Command& command, const Use& use) {
    const auto found = results_.find(use.memory->root().info.id);
    if (found == results_.end() || command.action() == wire::Action::Unmap) return;
    const Result& result = found->second;
    const Moment& producer = result.launch->command->call;
    // The same launch in the next frame, or a command that overwrites it, takes nothing from it.
    const bool relaunch =
        command.kernel == result.launch->command->kernel && use.parameter == result.use->parameter;
    const bool discards = command.action() == wire::Action::Map &&
                          (command.flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0;
    const bool passesBy = (use.writes() || use.code) && !use.mayRead();
    if (passesBy || discards || (command.isKernels(use) && relaunch)) return;
    result.launch->hasOtherResult = true;
    // From then on a last frame that is left unfetched at shutdown is no mistake.
    for (const Use& output : result.launch->command->uses)
      if (&output == result.use ? !use.writes() : Result{result.launch, &output}.isExcused())
        fetchedFrom_.insert({siteOf(producer), output.parameter});
    results_.erase(found);
  }

  static Explanation explain(const Command& launch, const Use& use) {
    const Memory& memory = *use.memory;
    return {.title = "A kernel's result is never mapped or read",
            .message = fmt::format(
                "{} {} {}, a CL_MEM_USE_HOST_PTR buffer, and no command ever maps, reads or uses "
                "the result. Waiting for the kernel does not update the host memory.",
                capitalised(named(launch)), verbOf(launch, use), named(memory)),
            .fix = fmt::format(
                "Map {} with CL_MAP_READ before reading its host memory, and unmap it after.",
                named(memory)),
            .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
  }

  /// By storage: what the last such launch may have left in it.
  std::map<BufferId, Result> results_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> fetchedFrom_;  ///< Site and parameter.
  std::size_t sweepAt_ = 64;
};

}  // namespace

RuleKind result_never_fetched() {
  return {
      .id = "result-never-fetched",
      .severity = Severity::Warning,
      .summary = "A kernel's result in a CL_MEM_USE_HOST_PTR buffer is never mapped, read or used.",
      .explanation =
          "A driver may run kernels on its own copy of the host memory. Only a map, or a read into "
          "it, updates that memory; clFinish and the release do not. A program that waits for such "
          "a kernel and does neither probably reads stale data.",
      .lookAlikes =
          "Reading the buffer into its own host memory. A result that another kernel uses. Scratch "
          "memory, when another result of the launch is used. A last frame that is dropped.",
      .fix = "Map the buffer for reading before using its host memory.",
      .pyOpenClFix = "Call cl.enqueue_copy(queue, array, buffer) before reading.",
      .drivers =
          "It works where kernels write the host memory directly (PoCL, and Intel GPUs if it is "
          "aligned). NVIDIA, Mali and Rusticl on a Raspberry Pi keep a copy, and the host memory "
          "stays stale.",
      .spec = "Creating Buffer Objects",
      .needsKernelCode = true,
      .make = makeRule<ResultNeverFetched>};
}

}  // namespace bufscope::rules
