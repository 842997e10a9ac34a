#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class StaleMapPointer : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::AfterUnmap) return;
    const auto at = seen.caught && !seen.fact.has(wire::kByTransfer) ? seen.caught : seen.during;
    if (!at) return;
    if (seen.caught) {
      LastAccess& last = lastCaught_[seen.memory->info.id];
      if (last.isContinuedBy(number(seen.memory->root().lastUse), siteOf(*at))) return;
    } else if (lastCaught_.contains(seen.memory->info.id)) {
      // Once a guard has named the access, checksums add nothing.
      return;
    }
    postpone(*at, [this, seen, at = *at](const EvidenceWait& waited) {
      const std::optional<bool> own = isOwnMemory(seen, waited);
      if (own == false) omit(Omission::UnprovenChange);
      if (own != true) return own.has_value();
      report({.severity = Severity::Error,
              .at = at,
              .buffers = {seen.memory.get()},
              .evidence = Evidence::Measured,
              .cause = !seen.caught && seen.closedMap ? seen.closedMap->map.stack : StackId{},
              .access = &seen},
             [&] {
               rewordAtEnd(at, [this, seen] { return messageFor(seen); });
               return withCamera(explain(seen), seen,
                                 "A camera fills a mapped region after it is unmapped");
             });
      return true;
    });
  }

 private:
  /// Some drivers map into heap blocks, which after the unmap are anyone's to change.
  static std::optional<bool> isOwnMemory(const Observation& seen, const EvidenceWait& waited) {
    if (seen.emulated) return true;
    const auto behind = mapMemoryOf(*seen.memory, waited);
    if (!behind) return std::nullopt;
    // A driver that keeps a block for each range was not tried with many.
    constexpr std::size_t kMostBlocks = 4;
    const bool reserved =
        behind == wire::MapMemory::Reserved && seen.memory->root().closedMaps.size() <= kMostBlocks;
    if (behind != wire::MapMemory::Aliased && !reserved) return false;
    return isConfirmed(seen, waited);
  }

  static std::string stability(const Observation& seen) {
    const BufferInfo& info = seen.memory->info;
    if (seen.emulated) return "The emulation gives each map a new address, as any driver may.";
    if (info.maps < 2)
      return "It was mapped only once in this run, and the pointer is not guaranteed to stay "
             "valid.";
    if (!info.mapPointerStable)
      return fmt::format("The address changed among its {} in this run, as it may at any map.",
                         counted(info.maps, "map"));
    return fmt::format(
        "The pointer stayed the same over all {} in this run, but that is not guaranteed.",
        counted(info.maps, "map"));
  }

  std::string messageFor(const Observation& seen) const {
    return fmt::format(
        "{} after the unmap{}. That is undefined behaviour. {}",
        accessText(seen, fmt::format("the formerly mapped region of {}", named(*seen.memory))),
        seen.closedMap ? " at " + place(seen.closedMap->unmap) : "", stability(seen));
  }

  Explanation explain(const Observation& seen) const {
    const Memory& memory = *seen.memory;
    Explanation text{
        .title = "A mapped pointer is used after the unmap",
        .message = messageFor(seen),
        .fix = seen.stores()
                   ? "Write only between a map and its unmap, through the pointer that this map "
                     "returned. If a camera or another device needs a fixed address, import its "
                     "dma-buf instead (clImportMemoryARM, or cl_khr_external_memory_dma_buf)."
                   : "Read it before the unmap, or map it again and use the pointer that this "
                     "returns.",
        .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
    if (!seen.closedMap) return text;
    text.related.push_back({"the map returns the pointer here", seen.closedMap->map});
    text.related.push_back({"the unmap makes it invalid here", seen.closedMap->unmap});
    return text;
  }

  std::map<BufferId, LastAccess> lastCaught_;
};

}  // namespace

RuleKind stale_map_pointer() {
  return {
      .id = "stale-map-pointer",
      .severity = Severity::Error,
      .summary = "A mapped pointer is used after the unmap.",
      .explanation =
          "A mapped pointer is valid until the unmap call, and the next map may return another. A "
          "write is found at the next command on the buffer, but only where the probe has shown "
          "that the memory stays the buffer's own, or under emulation. --check access names the "
          "load or store.",
      .lookAlikes =
          "A new map that returns the same address. A kernel's write that shows through it. Memory "
          "that the driver has freed and malloc has given out again.",
      .fix =
          "Use the pointer only between its map and its unmap. For a device that needs a fixed "
          "address, import its dma-buf.",
      .drivers =
          "It works where maps are zero-copy and caches are coherent (PoCL, Intel GPUs). Mali "
          "cleans its caches only at the unmap, NVIDIA copies there, and Rusticl from 24.2 frees "
          "the memory.",
      .spec = "Accessing Mapped Regions of a Memory Object",
      .needsKernelCode = true,
      .make = makeRule<StaleMapPointer>};
}

}  // namespace bufscope::rules
