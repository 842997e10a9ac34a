#include <algorithm>
#include <unordered_map>

#include "model/rules/repeated_cost_rule.h"

namespace bufscope::rules {
namespace {

struct UploadTally {
  std::string buffer;
  Moment first;  ///< The upload that the first repeat repeats.
  Recurrence repeats;
  std::uint64_t proven = 0;  ///< The other repeats were not compared in full.
  std::uint64_t bytes = 0;
  Recurrence::Sum copying;
};

class RedundantTransfer : public RepeatedCostRule<UploadTally> {
 public:
  using RepeatedCostRule::RepeatedCostRule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::Upload) return;
    if (ResidentUpload* last = standingAt(*seen.use);
        last != nullptr && last->id == seen.fact.other)
      last->next = {seen.command->followed, !seen.stores()};
  }

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused) return;
    const bool uploads = command->action() == wire::Action::Transfer && command->hostAddress != 0;
    const bool opensForWriting =
        command->action() == wire::Action::Map && command->flags != CL_MAP_READ;
    for (const Use& use : command->uses) {
      if (uploads && use.writes())
        upload(*command, use);
      else if (use.writes() || opensForWriting)
        forget(use);
    }
  }

  void onTimed(const Command& command, Interval interval, bool estimated) override {
    if (command.action() != wire::Action::Transfer) return;
    if (untimed_.erase(command.call.call) != 0 && !estimated)
      tallyAt(command.call).copying.add(interval.end - interval.start);
  }

  void onRelease(Object& object, const Moment& /*moment*/) override {
    if (object.type == ObjectType::Memory && !object.isHeld())
      resident_.erase(static_cast<Memory&>(object).info.id);
  }

 private:
  static constexpr std::size_t kMostPlaces = 4096;
  static constexpr std::uint64_t kFewestProven = 2;

  /// An upload whose bytes are still in the buffer.
  struct ResidentUpload {
    struct Comparison {
      std::uint64_t id = 0;
      bool same = false;
    };
    Region region;
    std::uint64_t id = 0;
    Moment at;
    Comparison next;
    bool wasSame = false;   ///< At the latest comparison.
    std::int64_t lead = 0;  ///< Of comparisons that found the same bytes over those that did not.
  };

  struct Places {
    std::multimap<std::uint64_t, ResidentUpload> byOffset;
    std::uint64_t longest = 0;
  };

  ResidentUpload* standingAt(const Use& use) {
    const auto places = resident_.find(use.memory->root().info.id);
    if (places == resident_.end()) return nullptr;
    for (auto [each, last] = places->second.byOffset.equal_range(use.region.offset); each != last;
         ++each)
      if (each->second.region == use.region) return &each->second;
    return nullptr;
  }

  void forget(const Use& use) {
    const auto found = resident_.find(use.memory->root().info.id);
    if (found == resident_.end()) return;
    auto& [byOffset, longest] = found->second;
    for (auto each = byOffset.lower_bound(use.region.offset - std::min(use.region.offset, longest));
         each != byOffset.end() && each->first < use.region.end();)
      each = overlap(each->second.region, use.region) ? byOffset.erase(each) : std::next(each);
  }

  void upload(const Command& command, const Use& use) {
    const Memory& root = use.memory->root();
    if (root.hasUnseenUsers() || !root.isHeld()) return;
    ResidentUpload* last = standingAt(use);
    if (last == nullptr) {
      forget(use);
      Places& places = resident_[root.info.id];
      if (places.byOffset.size() == kMostPlaces) return omit(Omission::ManyRepeats);
      places.byOffset.emplace(use.region.offset,
                              ResidentUpload{use.region, command.followed, command.call});
      places.longest = std::max(places.longest, use.region.end() - use.region.offset);
      return;
    }
    const bool compared = last->next.id != 0 && last->next.id == command.followed;
    if (compared) {
      last->wasSame = last->next.same;
      last->lead += last->wasSame ? 1 : -1;
    }
    // Data that only happens to repeat now and then cannot be uploaded any less often.
    if (last->wasSame && last->lead >= 0) count(command, use, last->at, compared);
    last->id = command.followed;
    last->at = command.call;
  }

  void count(const Command& command, const Use& use, const Moment& before, bool proven) {
    UploadTally& tally = tallyAt(command.call);
    if (tally.repeats.count() == 0) {
      tally.buffer = named(*use.memory);
      tally.first = before;
    }
    tally.repeats.add(command.call.time);
    tally.bytes += use.region.bytes();
    if (!command.timed) untimed_.insert(command.call.call);
    if (!proven) return;
    ++tally.proven;
    occur(command.queue->info.process, command.call, use.memory);
  }

  bool isConvincing(const UploadTally& tally) const override {
    return tally.proven >= kFewestProven && (tally.repeats.isWorthBytes(tally.bytes) ||
                                             tally.repeats.isWorth(tally.copying.usual()));
  }

  Explanation explain(const UploadTally& tally) const override {
    const std::uint64_t presumed = tally.repeats.count() - tally.proven;
    return {
        .title = fmt::format("The same bytes are uploaded to {} again", tally.buffer),
        .message = fmt::format(
            "{} wrote exactly the data that {} already held.{} Skipping those writes would save "
            "{}{}.",
            counted(tally.proven, "upload"), tally.buffer,
            presumed == 0 ? ""
                          : fmt::format(" {} more probably did too, but were not compared in full.",
                                        countText(presumed)),
            bytesText(tally.bytes),
            tally.copying.all == 0 ? ""
                                   : " and " + durationText(tally.copying.all) + " of copying"),
        .fix = "Upload it once, before the loop, or only when it has changed.",
        .related = {{"uploaded before here", tally.first}}};
  }

  std::unordered_map<BufferId, Places> resident_;
  std::unordered_set<CallId> untimed_;
};

}  // namespace

RuleKind redundant_transfer() {
  return {
      .id = "redundant-transfer",
      .severity = Severity::Note,
      .summary = "The same bytes are uploaded again to a buffer that nothing has changed.",
      .explanation =
          "Checksums show that a write sends exactly what the last write to that range did, and no "
          "command or map in between could have changed it. It is reported after two repeats, if "
          "they waste 1 MiB in total and per second, or 1 ms and 1% of the loop. It needs --check "
          "contents.",
      .lookAlikes =
          "Resetting a buffer that a kernel may write, and data that repeats only now and then.",
      .fix = "Upload constant data once, and other data only when it has changed.",
      .drivers = "No driver skips such a write. Discrete GPUs send it over the bus each time.",
      .spec = "Reading, Writing and Copying Buffer Objects",
      .needsKernelCode = true,
      .precedence = Precedence::Last,
      .make = makeRule<RedundantTransfer>};
}

}  // namespace bufscope::rules
