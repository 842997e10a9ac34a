#include <algorithm>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

using wire::Action;

class InvalidateDiscardsData : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused || !command->contentsChecked) return;
    for (const Use& use : command->uses) {
      const BufferId root = use.memory->root().info.id;
      if (const auto known = states_.find(root); known != states_.end())
        update(known->second, command, use);
      // What comes from the host, the host can write again.
      if (!use.writes() || command->hostAddress != 0 || command->action() == Action::Migrate)
        continue;
      State& state = states_[root];
      std::vector<Result>& results = state.results;
      std::erase_if(results, [&](const Result& result) {
        return result.call.stack == command->call.stack && result.region == use.region &&
               result.parameter == use.parameter;
      });
      state.forgotAny |= results.size() == kMaxResults;
      if (results.size() == kMaxResults) results.erase(results.begin());
      results.emplace_back(command, use);
    }
  }

  void onChange(Memory& memory) override {
    if (memory.info.destroyed != kOpenEnd) states_.erase(memory.info.id);
  }

  void onObservation(const Observation& seen) override {
    // Filling it before the map is a mistake of its own, and no result is what the host wanted.
    if (seen.fact.kind != wire::FactKind::MappedRegionUnwritten ||
        seen.fact.has(wire::kFilledBefore) || seen.fact.size < kFewestBytes ||
        (seen.memory->image && !seen.fact.has(wire::kWhole)))
      return;
    const auto state = states_.find(seen.memory->root().info.id);
    if (state == states_.end()) return;
    Discard discard{seen, seen.fact.has(wire::kWhole) ? seen.use->region
                                                      : Region{seen.fact.offset, seen.fact.size}};
    for (const Result& result : state->second.results)
      if (overlap(result.region, discard.region)) discard.results.push_back(result);
    auto& discards = state->second.discards;
    if (state->second.forgotAny || discards.size() == kMaxResults) omit(Omission::ManyResults);
    if (!discard.results.empty() && discards.size() < kMaxResults)
      discards.push_back(std::move(discard));
  }

 private:
  static constexpr std::size_t kMaxResults = 32;
  /// Fewer may be equal by chance.
  static constexpr std::uint64_t kFewestBytes = 4;
  /// Faster than any one thread fills memory.
  static constexpr std::uint64_t kBytesPerNanosecond = 200;

  /// There is one for each buffer, so it keeps its command only if a fact may come about that.
  struct Result {
    Result(const CommandPtr& command, const Use& use)
        : call(command->call),
          kernel(command->kernel),
          followed(command->followed != 0 ? LocalPtr<const Use>(command, &use) : nullptr),
          region(use.region),
          parameter(use.parameter),
          access(use.code ? Access::MayWrite : use.access),
          isFill(!command->isKernels(use) && command->uses.size() == 1),
          isOnlyOutput(std::ranges::count_if(command->uses, &Use::writes) == 1) {}

    Command producer() const {
      Command command;
      command.call = call;
      command.kernel = kernel;
      command.contentsChecked = true;
      return command;
    }
    Use use(const MemoryPtr& storage) const {
      Use made = followed ? *followed : Use{storage, region, access, parameter};
      made.access = access;
      return made;
    }

    Moment call;
    LocalPtr<const KernelSignature> kernel;
    LocalPtr<const Use> followed;
    Region region;
    std::uint32_t parameter;
    /// A kernel may write what is there already, or only a part: its code does not show that.
    Access access;
    bool isFill;
    bool isOnlyOutput;
    bool taken = false;    ///< Something has read it.
    bool fetched = false;  ///< The host has, and may write it back as it is.
  };
  struct Discard {
    Observation seen;
    Region region;
    std::vector<Result> results;
  };
  struct State {
    std::vector<Result> results;
    std::vector<Discard> discards;
    bool forgotAny = false;
  };

  static bool invalidates(const Command& command) {
    return (command.flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0;
  }

  void update(State& state, const CommandPtr& command, const Use& use) {
    const bool maps = command->action() == Action::Map;
    const bool unmaps = command->action() == Action::Unmap;
    const bool isOutput = command->isKernels(use) && use.memory->hasFlag(CL_MEM_WRITE_ONLY);
    const bool reads = maps ? (command->flags & CL_MAP_READ) != 0 : !isOutput && use.mayRead();
    if (use.overwrites() || (unmaps && invalidates(*command)))
      std::erase_if(state.results,
                    [&](const Result& each) { return overlap(each.region, use.region); });
    if (unmaps || (use.access == Access::None && !maps)) return;
    for (Result& result : state.results) {
      if (!reads || !overlap(result.region, use.region)) continue;
      result.taken = true;
      result.fetched |= maps || command->hostAddress != 0;
    }
    std::erase_if(state.discards, [&](const Discard& discard) {
      if (!overlap(discard.region, use.region)) return false;
      if (reads) judge(discard, command, use);
      return true;
    });
  }

  /// What is known of whether the mapped region threw this result away.
  enum class Loss { None, Likely, Certain };

  static std::optional<Loss> lossOf(const Discard& discard, const Result& result,
                                    const EvidenceWait& waited) {
    const Observation& seen = discard.seen;
    const Command producer = result.producer();
    const Use use = result.use(seen.memory);
    const auto access = accessOf(producer, use, waited);
    const auto aliased = seen.emulated ? false : showsDevice(*seen.memory, waited);
    if (!access || !aliased) return std::nullopt;
    const bool written =
        access == Access::Write ||
        ((seen.emulated || access == Access::MayWrite) && isSeenToWrite(producer, use));
    if (!written && access == Access::Read) return Loss::None;

    if (!seen.fact.has(wire::kWhole)) {
      // A result that has been used may well be followed by a shorter input.
      if (!written || result.taken || !(seen.emulated || *aliased)) return Loss::None;
      if (!use.seen && (!seen.emulated || use.access != Access::Write)) return Loss::None;
      const Region& made = use.seen ? use.seen->region : use.region;
      const std::uint64_t first = std::max(made.offset, discard.region.offset);
      const std::uint64_t last = std::min(made.end(), discard.region.end());
      if (last <= first || 2 * (last - first) < made.bytes()) return Loss::None;
      return seen.emulated ? Loss::Certain : Loss::Likely;
    }
    if (seen.emulated) return written ? Loss::Certain : Loss::Likely;

    // Otherwise the host may have written the bytes that were there already.
    const bool noTimeToWrite =
        static_cast<std::uint64_t>(seen.when.end - seen.when.start) * kBytesPerNanosecond <
        discard.region.bytes();
    if (noTimeToWrite) return Loss::Likely;
    if (result.isFill || !(written || result.isOnlyOutput)) return Loss::None;
    return (*aliased && written && !result.fetched) || !result.taken ? Loss::Likely : Loss::None;
  }

  void judge(const Discard& discard, const CommandPtr& reader, const Use& use) {
    Moment at = discard.seen.command->call;
    at.time =
        std::min(discard.seen.command->returned, discard.seen.when.end);  // After the wait in it.
    postpone(at, [this, discard, reader, &use, at](const EvidenceWait& waited) {
      // A sample shows nothing by itself, but does go to show that it happened again.
      if (discard.seen.fact.has(wire::kSampled) &&
          (!discard.seen.fact.has(wire::kWhole) || !hasReported(at)))
        return true;
      const Result* lost = nullptr;
      Loss worst = Loss::None;
      for (const Result& result : discard.results) {
        const auto loss = lossOf(discard, result, waited);
        if (!loss) return false;
        if (loss == Loss::None || loss < worst) continue;
        worst = *loss;
        lost = &result;
      }
      if (lost == nullptr || sharesHostMemory(*use.memory)) return true;
      // A kernel may well keep to the part that the host did write.
      const bool reaches = discard.seen.fact.has(wire::kWhole) || !reader->isKernels(use);
      const bool proven =
          worst == Loss::Certain && reaches && (use.reads() || reader->action() == Action::Map);
      report({proven    ? Severity::Error
              : reaches ? Severity::Warning
                        : Severity::Note,
              at,
              {discard.seen.memory.get()},
              Evidence::Measured},
             [&] { return explain(discard, *lost, *reader, use); });
      return true;
    });
  }

  Explanation explain(const Discard& discard, const Result& lost, const Command& reader,
                      const Use& use) const {
    const Observation& seen = discard.seen;
    const Memory& memory = *seen.memory;
    const std::string part =
        seen.fact.has(wire::kWhole) ? "the mapped region" : rangeText(memory, discard.region);
    const char* verb = reader.action() == Action::Map ? "maps" : use.reads() ? "reads" : "uses";
    Explanation text{
        .title = "CL_MAP_WRITE_INVALIDATE_REGION discards a result",
        .message = fmt::format(
            "This map of {} has CL_MAP_WRITE_INVALIDATE_REGION, which discards what {} wrote. {}, "
            "and {} then {} it.",
            named(memory), named(lost.producer()),
            seen.fact.has(wire::kNeverAwaited) ? "It is unmapped before anything has waited for it"
            : seen.emulated                    ? fmt::format("The host leaves {} unwritten", part)
                            : fmt::format("The host changes nothing in {}", part),
            named(reader), verb),
        .fix =
            seen.fact.has(wire::kWhole)
                ? "Remove this map and its unmap: commands need no map between them to "
                  "synchronize. Use this flag only to replace every byte, in this order: map, "
                  "write, unmap, launch."
                : "Map with CL_MAP_WRITE, which keeps the contents, or map only the bytes that the "
                  "host replaces.",
        .related = {
            {fmt::format("{} writes its result here", named(lost.producer())), lost.call},
            {fmt::format("{} {} the discarded data here", named(reader), verb), reader.call}}};
    if (seen.during) text.related.push_back({"unmapped here, without being written", *seen.during});
    if (!seen.emulated)
      text.message +=
          " The host may have written the same values again. Run with --emulate noncoherent to be "
          "sure.";
    return text;
  }

  /// By storage.
  absl::flat_hash_map<BufferId, State> states_;
};

}  // namespace

RuleKind invalidate_discards_data() {
  return {
      .id = "invalidate-discards-data",
      .severity = Severity::Error,
      .summary =
          "A map with CL_MAP_WRITE_INVALIDATE_REGION discards a result that a later command reads.",
      .explanation =
          "CL_MAP_WRITE_INVALIDATE_REGION promises that the host will replace every byte, so it "
          "cannot be used to synchronize caches. Checksums cannot tell an unwritten region from "
          "one that was written with the same bytes, so this is a warning unless emulation, which "
          "fills the region with a pattern, proves it. It is a note when the host wrote a part and "
          "a kernel follows, which may use only that part.",
      .lookAlikes =
          "Replacing every byte. Writing the same input again, where no kernel wrote. A shorter "
          "input "
          "after a result that has been used.",
      .fix = "Remove the map, or use CL_MAP_WRITE if the host changes only a part.",
      .drivers =
          "It is harmless where maps are zero-copy (PoCL, Intel GPUs). NVIDIA and Rusticl on a "
          "Raspberry Pi copy the host's old bytes over the result at the unmap.",
      .spec = "Mapping Buffer Objects",
      .needsKernelCode = true,
      .make = makeRule<InvalidateDiscardsData>};
}

}  // namespace bufscope::rules
