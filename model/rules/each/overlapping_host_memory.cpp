#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class OverlappingHostMemory : public Rule {
 public:
  using Rule::Rule;

  void onCreate(Object& object) override {
    if (object.type != ObjectType::Memory) return;
    const auto memory = static_cast<Memory&>(object).shared();
    if (memory->hasParent || memory->hostAddress == 0) return;
    Arrays& arrays = arrays_[memory->info.process];
    const Region range = hostRange(*memory);
    std::size_t overlaps = 0;
    for (auto& [sizeClass, byStart] : arrays.bySize) {
      for (auto next = byStart.lower_bound(range.end());
           next != byStart.begin() && overlaps <= kMaxNeighbours;) {
        const MemoryPtr& earlier = (--next)->second;
        if (next->first + longestOf(sizeClass) <= range.offset) break;
        if (!earlier->isAlive())
          next = byStart.erase(next);
        else if (overlap(hostRange(*earlier), range) && ++overlaps <= kMaxNeighbours)
          pairUp(earlier, memory);
      }
    }
    if (overlaps > kMaxNeighbours) omit(Omission::ManyOverlaps);
    arrays.bySize[std::bit_width(range.bytes())].emplace(range.offset, memory);
    if (++arrays.count >= arrays.sweepAt) sweep(arrays);
  }

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused || command->action() == wire::Action::Unmap) return;
    for (const Use& use : command->uses) {
      Memory& root = use.memory->root();
      if (root.hostAddress == 0) continue;
      const MappingPtr mapping = command->mapping.lock();
      const Touch touch{command, mapping && mapping->forWriting() ? Access::Write : use.access};
      State& state = stateOf(root);
      state.last = touch;
      for (const auto& pair : state.pairs) add(*pair, &root == pair->second.memory.get(), touch);
    }
  }

  void onProcessEnd(const Process& process) override { arrays_.erase(process.info.id); }

 private:
  /// It bounds the cost of a creation in a program that leaks buffers over one array.
  static constexpr std::size_t kMaxNeighbours = 16;

  struct Touch {
    CommandPtr command;
    Access access{};
  };
  struct Pair {
    struct Member {
      MemoryPtr memory;
      Touch worst;
    };
    Member first;
    Member second;
    std::optional<Severity> reported;
  };
  struct State {
    MemoryPtr memory;
    Touch last;
    std::vector<std::shared_ptr<Pair>> pairs;
  };
  struct Arrays {
    /// By the bit width of their size, so that one huge array does not make each search a long one.
    std::map<std::uint64_t, std::multimap<std::uint64_t, MemoryPtr>> bySize;
    std::size_t count = 0;
    std::size_t sweepAt = 64;
  };

  static std::uint64_t longestOf(std::uint64_t width) {
    return std::uint64_t{1} << std::min<std::uint64_t>(width, 62);
  }

  /// Of an image only the first row is sure: a driver may report a pitch of its own.
  static Region hostRange(const Memory& memory) {
    return {memory.hostAddress, memory.image ? memory.image->rowBytes : memory.info.bytes};
  }

  void sweep(Arrays& arrays) {
    arrays.count = 0;
    for (auto& [sizeClass, byStart] : arrays.bySize) {
      std::erase_if(byStart, [](const auto& entry) { return !entry.second->isAlive(); });
      arrays.count += byStart.size();
    }
    std::erase_if(states_, [](const auto& entry) { return !entry.second.memory->isAlive(); });
    arrays.sweepAt = 2 * std::max(arrays.count, states_.size()) + 64;
  }

  void pairUp(const MemoryPtr& earlier, const MemoryPtr& later) {
    const auto pair = std::make_shared<Pair>(Pair{{earlier}, {later}});
    for (const MemoryPtr& memory : {earlier, later}) {
      auto& pairs = stateOf(*memory).pairs;
      std::erase_if(pairs, [](const auto& each) {
        return !each->first.memory->isAlive() || !each->second.memory->isAlive();
      });
      if (pairs.size() == kMaxNeighbours) {
        omit(Omission::ManyOverlaps);
        pairs.erase(pairs.begin());
      }
      pairs.push_back(pair);
    }
    const Touch& last = stateOf(*earlier).last;
    if (last.command && !last.command->isComplete()) pair->first.worst = last;
  }

  State& stateOf(Memory& root) {
    State& state = states_[root.info.id];
    if (!state.memory) state.memory = root.shared();
    return state;
  }

  void add(Pair& pair, bool toSecond, const Touch& touch) {
    if (!pair.first.memory->isAlive() || !pair.second.memory->isAlive()) return;
    Touch& worst = (toSecond ? pair.second : pair.first).worst;
    if (!worst.command || touch.access > worst.access) worst = touch;
    if (!pair.first.worst.command || !pair.second.worst.command) return;
    const Access access = std::max(pair.first.worst.access, pair.second.worst.access);
    const Severity severity = access == Access::Write ? Severity::Error : Severity::Warning;
    if (pair.reported >= severity) return;
    pair.reported = severity;
    reportOn(pair, severity, Evidence::Observed);
    if (access == Access::MayWrite) awaitEvidence(pair);
  }

  void reportOn(const Pair& pair, Severity severity, Evidence evidence) {
    report({severity,
            pair.second.memory->created,
            {pair.second.memory.get(), pair.first.memory.get()},
            evidence},
           [&] { return explain(pair); });
  }

  void awaitEvidence(const Pair& pair) {
    postpone(pair.second.memory->created, [this, pair](const EvidenceWait& waited) {
      for (const Pair::Member* member : {&pair.first, &pair.second})
        for (const Use& use : member->worst.command->uses) {
          if (&use.memory->root() != member->memory.get()) continue;
          const auto access = accessOf(*member->worst.command, use, waited);
          if (access == Access::Write) reportOn(pair, Severity::Error, Evidence::Measured);
          if (!access || access == Access::Write) return access.has_value();
        }
      return true;
    });
  }

  Explanation explain(const Pair& pair) const {
    const Memory& first = *pair.first.memory;
    const Memory& second = *pair.second.memory;
    const std::string other = named(first) == named(second) ? "an earlier buffer" : named(first);
    const auto useOf = [](const Pair::Member& member) {
      return Explanation::Cause{
          fmt::format("{} uses {}", named(*member.worst.command), named(*member.memory)),
          member.worst.command->call};
    };
    return {
        .title = "Two buffers use the same host memory",
        .message = fmt::format("{} is created with host memory that {}, from {}, still uses, and "
                               "commands use both. The result is undefined.",
                               capitalised(named(second)), other, place(first.created)),
        .fix =
            "Use one buffer for both, with sub-buffers for its parts; or wait for the commands of "
            "the first and release it before this call.",
        .related = {{fmt::format("{} is created here", named(first)), first.created},
                    useOf(pair.first),
                    useOf(pair.second)}};
  }

  std::map<ProcessId, Arrays> arrays_;
  std::unordered_map<BufferId, State> states_;
};

}  // namespace

RuleKind overlapping_host_memory() {
  return {
      .id = "overlapping-host-memory",
      .severity = Severity::Error,
      .summary = "Commands use two live CL_MEM_USE_HOST_PTR buffers over the same host bytes.",
      .explanation =
          "Each buffer may have a device copy of its own, and nothing synchronizes the two. The "
          "specification makes it undefined even for reading. It is a warning unless one of them "
          "is sure to be written.",
      .lookAlikes =
          "Creating the second without using both from then on. Sub-buffers. Adjacent ranges. An "
          "earlier buffer that is released, with its commands done.",
      .fix = "Create one buffer for that host memory, and sub-buffers of it.",
      .drivers =
          "It works where kernels use the host memory directly, as on PoCL. NVIDIA, Mali and "
          "Rusticl on a Raspberry Pi give each buffer its own copy.",
      .spec = "Creating Buffer Objects",
      .precedence = Precedence::First,
      .make = makeRule<OverlappingHostMemory>};
}

}  // namespace bufscope::rules
