#include <unordered_map>

#include "model/rules/repeated_cost_rule.h"

namespace bufscope::rules {
namespace {

struct RemakeTally {
  ObjectType type{};
  std::string what;
  Moment released;
  bool byLibrary = false;
  bool isMixed = false;  ///< One line creates several, under different names.
  Recurrence remakes;
  std::uint64_t rounds = 0;  ///< The most that any one kind of object has been through.
  std::uint64_t bytes = 0;
  Recurrence::Sum cost;
};

class CreatedInLoop : public RepeatedCostRule<RemakeTally> {
 public:
  using RepeatedCostRule::RepeatedCostRule;

  void onCreate(Object& object) override {
    if (!object.adopted && isJudged(object.type)) made_.push_back(object.shared_from_this());
  }

  void onRelease(Object& object, const Moment& moment) override {
    if (!isJudged(object.type) || object.isHeld()) return;
    if (auto life = lives_.extract(&object))
      ending_[moment.call] = {object.shared_from_this(), std::move(life.mapped())};
  }

  void onCallEnd(const Call& call) override {
    const Time duration = call.end - call.time;
    for (const auto& object : made_) addCreation(*object, call, duration / std::ssize(made_));
    made_.clear();
    if (call.isCallback) return;
    if (call.api == wire::Api::clBuildProgram || call.api == wire::Api::clCompileProgram) {
      addBuild(call);
    } else if (call.action() == wire::Action::Release && !ending_.empty()) {
      if (auto ended = ending_.extract(call.call)) {
        auto& [object, life] = ended.mapped();
        life.cost += duration;
        count(object, life, call);
      }
    }
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(lives_, [&](const auto& each) { return each.second.process == process.info.id; });
    RepeatedCostRule::onProcessEnd(process);
  }

 private:
  static constexpr std::uint64_t kFewestRounds = 8;
  /// Fewer rounds will do for what is as slow as a build.
  static constexpr std::uint64_t kFewestSlowRounds = 3;
  static constexpr Time kSlow = 50'000'000;
  static constexpr std::size_t kMostKinds = 1 << 14;

  struct Life {
    ProcessId process{};
    Time cost = 0;
    std::uint64_t pointer = 0;  ///< What a buffer wraps or imports.
    std::string text;           ///< A program's options, and the first kernel made from it.
    bool hasKernel = false;
  };
  /// Objects with the same one could stand in for each other.
  using Likeness = std::pair<std::array<std::uint64_t, 6>, std::string>;
  struct Rounds {
    CallId firstRelease{};
    CallId latestRound{};  ///< The release that began it.
    std::uint64_t count = 0;
  };

  static bool isJudged(ObjectType type) {
    return type == ObjectType::Memory || type == ObjectType::Kernel ||
           type == ObjectType::Program || type == ObjectType::Queue;
  }

  void addCreation(const Object& object, const Call& call, Time duration) {
    Life& life = lives_[&object];
    life.process = call.process;
    life.cost = duration;
    if (object.type == ObjectType::Program) programs_[object.handle] = &object;
    if (object.type == ObjectType::Memory &&
        !static_cast<const Memory&>(object).hasFlag(CL_MEM_COPY_HOST_PTR))
      life.pointer = call.inputs().get(wire::Field::Pointer);
    const auto program = lives_.find(object.owner.get());
    if (object.type != ObjectType::Kernel || program == lives_.end()) return;
    program->second.cost += duration;
    if (!std::exchange(program->second.hasKernel, true)) program->second.text += '\n' + call.text;
  }

  void addBuild(const Call& call) {
    const auto program = programs_.find(call.inputs().get(wire::Field::Program));
    const auto life = program != programs_.end() ? lives_.find(program->second) : lives_.end();
    if (life == lives_.end()) return;
    life->second.cost += call.end - call.time;
    life->second.text = call.text;
  }

  /// Empty where the calls do not show whether two objects are alike.
  std::optional<Likeness> likenessOf(const Object& object, const Life& life) const {
    Likeness likeness{{siteOf(object.created)}, life.text};
    auto& numbers = likeness.first;
    const std::uint64_t owner = object.owner ? number(object.owner->created.call) : 0;
    if (object.type == ObjectType::Program && !life.hasKernel) return std::nullopt;
    if (object.type == ObjectType::Kernel) {
      const auto& signature = static_cast<const Kernel&>(object).signature;
      if (!signature) return std::nullopt;
      numbers[1] = owner;
      likeness.second = signature->name;
    } else if (object.type == ObjectType::Queue) {
      numbers[1] = number(static_cast<const Queue&>(object).info.device);
    } else if (object.type == ObjectType::Memory) {
      const auto& memory = static_cast<const Memory&>(object);
      // A descriptor or a number stands for other memory from one time to the next.
      if (memory.info.kind == BufferKind::Import || memory.isAllocation()) return std::nullopt;
      numbers = {numbers[0],        owner,         memory.info.bytes,
                 memory.info.flags, memory.origin, life.pointer};
    }
    return likeness;
  }

  void count(const LocalPtr<Object>& object, const Life& life, const Moment& release) {
    if (object->type == ObjectType::Program) programs_.erase(object->handle);
    const auto likeness = likenessOf(*object, life);
    if (!likeness) return;
    if (kinds_.size() == kMostKinds && !kinds_.contains(*likeness)) {
      omit(Omission::ManyRepeats);
      kinds_.clear();
    }
    Rounds& rounds = kinds_.try_emplace(*likeness, Rounds{release.call}).first->second;
    if (object->created.call > rounds.latestRound) {
      rounds.latestRound = release.call;
      ++rounds.count;
    }
    // Those that were held side by side were all needed.
    if (object->created.call < rounds.firstRelease) return;

    const MemoryPtr memory =
        object->type == ObjectType::Memory ? std::static_pointer_cast<Memory>(object) : nullptr;
    RemakeTally& tally = tallyAt(object->created);
    if (tally.remakes.count() == 0)
      tally = {.type = object->type,
               .what = describe(*object),
               .released = release,
               .byLibrary = findings().stacks().isWithinLibrary(object->created.stack)};
    if (memory && !tally.isMixed) tally.isMixed = tally.what != describe(*object);
    tally.remakes.add(object->created.time);
    tally.rounds = std::max(tally.rounds, rounds.count);
    tally.cost.add(life.cost);
    if (memory && !memory->hasParent) tally.bytes += memory->info.bytes;
    occur(life.process, object->created, memory);
  }

  static std::string describe(const Object& object) {
    if (object.type == ObjectType::Program) return "a program with the same options and kernel";
    if (object.type == ObjectType::Queue) return "a queue";
    return named(object);
  }

  bool isConvincing(const RemakeTally& tally) const override {
    const Time cost = tally.cost.usual();
    if (tally.rounds >= kFewestSlowRounds && cost >= kSlow && tally.remakes.isWorth(cost))
      return true;
    return tally.rounds >= kFewestRounds &&
           (tally.remakes.isWorth(cost) || tally.remakes.isWorthBytes(tally.bytes));
  }

  /// The capture does not hold a program's source.
  Evidence evidenceOf(const RemakeTally& tally) const override {
    return tally.type == ObjectType::Program ? Evidence::Inferred : Evidence::Observed;
  }

  Explanation explain(const RemakeTally& tally) const override {
    const std::string what = tally.isMixed ? "A buffer" : capitalised(tally.what);
    return {
        .title = what + " is created and released in a loop",
        .message = fmt::format(
            "{} was created again here {}, each time after an identical one had been released. "
            "Reusing it would save {} in the calls that {} and release it{}.",
            what, counted(tally.remakes.count(), "time"), durationText(tally.cost.all),
            tally.type == ObjectType::Program ? "create, build" : "create",
            tally.bytes == 0
                ? ""
                : fmt::format(
                      ", and the allocation of {}, which many drivers delay until the first use",
                      bytesText(tally.bytes))),
        .fix = tally.byLibrary
                   ? "A library creates it inside this call. Keep the call's inputs and outputs "
                     "from one iteration to the next, or turn on the library's buffer pool."
                   : "Create it once, before the loop, and reuse it.",
        .related = {{"released here", tally.released}}};
  }

  std::unordered_map<const Object*, Life> lives_;
  std::unordered_map<std::uint64_t, const Object*> programs_;  ///< By handle. Keys of lives_.
  std::vector<LocalPtr<const Object>> made_;                   ///< By the call that is returning.
  std::unordered_map<CallId, std::pair<LocalPtr<Object>, Life>> ending_;
  std::map<Likeness, Rounds> kinds_;
};

}  // namespace

RuleKind created_in_loop() {
  return {
      .id = "created-in-loop",
      .severity = Severity::Note,
      .summary = "An identical buffer, kernel, program or queue is created and released in a loop.",
      .explanation =
          "One line creates an object that is identical to one that it has released: a buffer of "
          "the same size and flags, the same kernel, a program with the same options and kernel, "
          "or a queue on the same device. It is reported after eight iterations, or three that "
          "cost 50 ms, if it wastes 1 ms and 1% of the loop, or 1 MiB in total and per second.",
      .lookAlikes =
          "A pool that is filled once, buffers of changing sizes, and buffers over different host "
          "memory.",
      .fix = "Create it once, or keep released objects in a pool.",
      .drivers =
          "GPU drivers map and clear pages for each new buffer, and some compile in "
          "clCreateKernel. On a CPU driver both are cheap.",
      .spec = "Creating Buffer Objects",
      .precedence = Precedence::Last,
      .make = makeRule<CreatedInLoop>};
}

}  // namespace bufscope::rules
