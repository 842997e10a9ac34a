#include <map>

#include "model/rules/shadowed.h"
#include "model/sharing/copies.h"
#include "model/sharing/verdict.h"

namespace bufscope::rules {
namespace {

class MapCopiesUnusedData : public Rule {
 public:
  using Rule::Rule;

  void onProcess(const Process& process) override { emulated_ = process.checks.emulated; }

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused || !isPlainWriteMap(*command)) return;
    const auto [entry, isNew] = sites_.try_emplace(siteOf(command->call));
    Site& site = entry->second;
    ++site.maps;
    site.bytes += command->uses.front().region.bytes();
    if (!isNew) return;
    site.first = command;
    // One mapped region that is written only in part would clear the site, so it waits for the end.
    postpone(command->call, [this, &site](const EvidenceWait& waited) {
      if (waited.over) judge(site);
      return waited.over;
    });
  }

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::HostAccess || !seen.fact.has(wire::kWhileMapped) ||
        !seen.command || !isPlainWriteMap(*seen.command))
      return;
    Site& site = sites_[siteOf(seen.command->call)];
    if (!seen.fact.has(wire::kWhole))
      site.keptSome = true;
    else if (!seen.fact.has(wire::kSampled))
      ++site.replacedWhole;
  }

 private:
  static constexpr std::uint64_t kFewestSeen = 2;

  struct Site {
    CommandPtr first;
    std::uint64_t maps = 0;
    std::uint64_t bytes = 0;
    std::uint64_t replacedWhole = 0;
    bool keptSome = false;
  };

  static bool isPlainWriteMap(const Command& command) {
    return command.action() == wire::Action::Map && command.flags == CL_MAP_WRITE &&
           !command.uses.empty();
  }

  void judge(const Site& site) {
    const Memory& memory = *site.first->uses.front().memory;
    if (site.keptSome || site.replacedWhole < kFewestSeen || site.bytes < kTrivialCopyBytes ||
        memory.info.zeroCopy.verdict != Verdict::No)
      return;
    const Device* device = emulated_ ? nullptr : memory.root().device;
    const ZeroCopy saved{
        .copiedBytes = site.bytes,
        .copyTime =
            device != nullptr ? expectedCopyTime(*device, memory.root(), site.bytes, false) : 0,
        .isEstimated = true};
    // Checksums see that each block changed, but not whether the host read it first.
    report({Severity::Note, site.first->call, {&memory}, Evidence::Inferred}, [&] {
      return Explanation{
          .title = "A map copies old contents that the host then replaces",
          .message = fmt::format("CL_MAP_WRITE makes {} copy the old contents of {} to the host, "
                                 "and the host changed every block of each mapped region that was "
                                 "compared. If it does not read them, {} could save {}.",
                                 emulated_ ? "a driver that keeps a copy" : "the driver",
                                 named(memory), counted(site.maps, "map"), copiesText(saved)),
          .fix =
              "Map it with CL_MAP_WRITE_INVALIDATE_REGION, if the host writes every byte and reads "
              "none.",
          .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
    });
  }

  std::map<std::uint32_t, Site> sites_;
  bool emulated_ = false;
};

}  // namespace

RuleKind map_copies_unused_data() {
  return {.id = "map-copies-unused-data",
          .severity = Severity::Note,
          .summary =
              "A plain write map makes the driver copy old contents that the host then replaces.",
          .explanation =
              "CL_MAP_WRITE promises the current contents, so a driver that copies must fetch "
              "them. This is reported where the host changed every block of every mapped region "
              "that was compared, and 1 MiB or more was mapped.",
          .lookAlikes = "A region that is written only in part. A device whose maps are zero-copy.",
          .fix = "Use CL_MAP_WRITE_INVALIDATE_REGION where the host replaces every byte.",
          .drivers =
              "NVIDIA, Rusticl from 24.2, and Mali for CL_MEM_USE_HOST_PTR. Others copy nothing.",
          .spec = "Mapping Buffer Objects",
          .make = makeRule<MapCopiesUnusedData>};
}

}  // namespace bufscope::rules
