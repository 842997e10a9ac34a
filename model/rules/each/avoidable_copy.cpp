#include <map>

#include "model/rules/rule.h"
#include "model/sharing/verdict.h"

namespace bufscope::rules {
namespace {

class AvoidableCopy : public Rule {
 public:
  using Rule::Rule;

  void onProcess(const Process& process) override { emulated_ = process.checks.emulated; }

  void onTimed(const Command& command, Interval interval, bool estimated) override {
    if (emulated_ || command.action() != wire::Action::Transfer || command.hostAddress == 0 ||
        command.uses.empty() || command.queue->device == nullptr)
      return;
    const Use& use = command.uses.front();
    const Memory& root = use.memory->root();
    // Between a buffer and its own array, a driver that aliases has nothing to copy.
    const bool ownArray = command.hostAddress - root.hostAddress < root.info.bytes;
    if (use.region.bytes() < kLarge || ownArray || root.hasUnseenUsers() || root.isAllocation())
      return;

    Site& site = sites_[siteOf(command.call)];
    if (!site.first) site.first = command.shared_from_this();
    site.copies.copiedBytes += use.region.bytes();
    site.copies.copyTime += estimated ? 0 : interval.end - interval.start;
    site.copies.isEstimated |= estimated;
    if (++site.count == kRepeated)
      postpone(command.call,
               [this, &site](const EvidenceWait& waited) { return judge(site, waited); });
  }

 private:
  static constexpr std::uint64_t kLarge = 256 << 10;
  static constexpr std::uint64_t kRepeated = 8;
  static constexpr std::uint64_t kTrivialBytes = 8 << 20;

  struct Site {
    LocalPtr<const Command> first;
    std::uint64_t count = 0;
    ZeroCopy copies;
  };

  bool judge(const Site& site, const EvidenceWait& waited) {
    const Device& device = *site.first->queue->device;
    if (!device.probe || site.copies.copiedBytes < kTrivialBytes) return waited.over;
    const Memory& memory = *site.first->uses.front().memory;
    const wire::MemoryTraits traits = traitsOf(memory.root());
    const ZeroCopy own = sharingOn(device, traits);
    const bool isAliased = own.verdict == Verdict::Yes && own.evidence == Evidence::Measured;
    const std::string better = isAliased ? "" : aliasedAllocation(device, traits, true);
    if (!isAliased && better.empty()) return true;
    report({Severity::Note, site.first->call, {&memory}, Evidence::Measured},
           [&] { return explain(site, better); });
    rewordAtEnd(site.first->call, [this, &site, better] { return explain(site, better).message; });
    return true;
  }

  Explanation explain(const Site& site, const std::string& better) const {
    const Command& transfer = *site.first;
    const Use& use = transfer.uses.front();
    const Memory& memory = *use.memory;
    ZeroCopy copies = site.copies;
    if (copies.isEstimated) copies.copyTime = 0;
    return {
        .title = use.writes() ? "A large write could be replaced by a zero-copy map"
                              : "A large read could be replaced by a zero-copy map",
        .message = fmt::format(
            "{} copies {} {} {}. Maps are zero-copy on {}, so mapping the buffer would save {}.",
            named(transfer), use.writes() ? "to" : "from", named(memory),
            counted(site.count, "time"), transfer.queue->device->info.name, copiesText(copies)),
        .fix =
            findings().stacks().isWithinLibrary(transfer.call.stack)
                ? "A library makes this copy. Keep the data on the device between its calls, or "
                  "use its zero-copy way to share memory."
                : fmt::format(
                      "{} {}",
                      better.empty() ? "Map it" : fmt::format("Create it with {}, map it", better),
                      use.writes()
                          ? "with CL_MAP_WRITE_INVALIDATE_REGION, and write the data directly into "
                            "the mapped region."
                          : "with CL_MAP_READ, and use the result directly in the mapped region."),
        .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
  }

  std::map<std::uint32_t, Site> sites_;
  bool emulated_ = false;
};

}  // namespace

RuleKind avoidable_copy() {
  return {.id = "avoidable-copy",
          .severity = Severity::Note,
          .summary = "Large, repeated reads or writes go to a device whose maps are zero-copy.",
          .explanation =
              "Where the probe has measured that maps are zero-copy, a read or a write is an "
              "unnecessary memcpy. It is reported for a call site with 8 transfers or more, of at "
              "least 256 KiB each and 8 MiB in total.",
          .lookAlikes =
              "A transfer between a buffer and its own host memory. A device that copies its maps "
              "as well.",
          .fix = "Map the buffer, and write or read the data directly in the mapped region.",
          .drivers =
              "It helps on boards, CPUs and integrated GPUs. On a discrete GPU a map costs what a "
              "transfer does.",
          .spec = "Mapping Buffer Objects",
          .make = makeRule<AvoidableCopy>};
}

}  // namespace bufscope::rules
