#include "model/rules/mapped_use.h"

#include <algorithm>

namespace bufscope {
namespace {

using wire::Action;

/// The relatives that the specification names: sub-buffers and 1D image buffers.
bool isPartOf(const Memory& part, const Memory& whole) {
  const bool counts = part.hasParent && (!part.image || part.image->isLinear);
  return counts && (part.parent() == &whole || isPartOf(*part.parent(), whole));
}

std::optional<Severity> severityOf(const Use& use, const Mapping& mapping) {
  const Memory& used = *use.memory;
  const Memory& mapped = *mapping.memory;
  const bool sharesBytes = overlap(used.whole(), mapping.region);
  if (used.adopted || mapped.adopted) return std::nullopt;
  if (&used != &mapped && !isPartOf(used, mapped) && !isPartOf(mapped, used) &&
      !overlap(use.region, mapping.region))
    return std::nullopt;
  if ((!mapping.forWriting() && !use.writes()) || (use.code && use.access == Access::None))
    return std::nullopt;
  const bool proven = mapping.forWriting() || use.access == Access::Write;
  if (!proven && !use.code) return Severity::Note;
  return proven && sharesBytes ? Severity::Error : Severity::Warning;
}

Explanation explain(const Command& command, const Use& use, const Mapping& mapping,
                    bool cameFirst) {
  const Memory& used = *use.memory;
  const Memory& mapped = *mapping.memory;
  const char* purpose = mapping.forWriting() ? "writing" : "reading";
  const std::string holder =
      &used == &mapped ? "it" : fmt::format("{}, which shares its memory,", named(mapped));
  Explanation text{
      .title = fmt::format("A {} uses a buffer that is mapped for {}",
                           command.isKernels(use) ? "kernel" : "transfer", purpose),
      .message = fmt::format(
          "{} {} {} while {} {} mapped for {}.", capitalised(named(command)),
          mapping.forWriting() && use.access == Access::MayWrite ? "uses" : verbOf(command, use),
          named(used), holder, mapping.unmap || cameFirst ? "may be" : "is", purpose),
      .related = {
          {fmt::format("{} is created here", named(used)), used.created},
          {fmt::format("{} is mapped for {} here", named(mapped), purpose), mapping.map->call}}};

  if (cameFirst) {
    text.message += " Nothing makes the map wait for it.";
    text.fix =
        "Pass this command's event in the map's wait list, or put both on one in-order queue.";
  } else if (mapping.unmap) {
    text.message += " The unmap has been enqueued, but nothing makes this command wait for it.";
    text.fix =
        "Pass the unmap's event in this command's wait list, or put both on one in-order queue.";
    text.related.push_back({"unmapped here, but nothing orders the two", mapping.unmap->call});
  } else {
    text.fix = fmt::format(
        "Enqueue {} for {} before this call, and map it again when the host next needs it.",
        unmapFunctionOf(mapped), named(mapped));
  }
  if (!mapping.forWriting() && use.access == Access::MayWrite) {
    text.message += " That is undefined if the kernel does write it.";
    if (!use.code) text.message += unknownCodeText(command, use);
  } else if (!overlap(used.whole(), mapping.region)) {
    text.message += " The bytes differ, but the specification counts the whole object as mapped.";
  } else {
    text.message += " The result is undefined.";
  }
  return text;
}

}  // namespace

void LiveMappings::add(const Command& command) {
  MappingPtr mapping = command.action() == Action::Map ? command.mapping.lock() : nullptr;
  if (!mapping) return;
  std::vector<MappingPtr>& mappings = byRoot_[&mapping->memory->root()];
  if (mappings.size() == kMaxMappings) {
    const auto closed = std::ranges::find_if(
        mappings, [](const MappingPtr& each) { return each->unmap != nullptr; });
    mappings.erase(closed != mappings.end() ? closed : mappings.begin());
    unjudged_.add(Omission::ManyMaps);
  }
  mappings.push_back(std::move(mapping));
}

void LiveMappings::forget(const Command& completed) {
  const MappingPtr mapping =
      completed.action() == Action::Unmap ? completed.mapping.lock() : nullptr;
  const auto found = mapping ? byRoot_.find(&mapping->memory->root()) : byRoot_.end();
  if (found == byRoot_.end()) return;
  std::erase(found->second, mapping);
  if (found->second.empty()) byRoot_.erase(found);
}

void LiveMappings::forgetIfGone(const Memory& memory) {
  if (memory.isAllocation() && memory.info.destroyed != kOpenEnd) byRoot_.erase(&memory);
}

bool MappedUseRule::check(const Command& command, const Use& use, const Mapping& mapping,
                          bool cameFirst) {
  const auto severity = severityOf(use, mapping);
  if (!severity) return false;
  suspect(command.call);
  postpone(command.call, [this, launch = command.shared_from_this(), &use, mapping,
                          cameFirst](const EvidenceWait& waited) {
    Use judged = use;
    if (!mapping.forWriting()) {
      const auto access = accessOf(*launch, use, waited);
      if (!access) return false;
      judged.access = *access;
    }
    if (const auto gravity = severityOf(judged, mapping))
      report({.severity = *gravity,
              .at = launch->call,
              .buffers = {use.memory.get(), mapping.memory},
              .evidence = judged.access != use.access ? Evidence::Measured : Evidence::Observed,
              .cause = mapping.map->call.stack},
             [&] { return explain(*launch, judged, mapping, cameFirst); });
    return true;
  });
  return *severity == Severity::Error;
}

void MappedUseRule::onAdmit(const CommandPtr& command) {
  if (command->action() == Action::Map) {
    const MappingPtr mapping = command->mapping.lock();
    if (!mapping) return;
    std::size_t suspects = 0;
    return uses_.findUnordered(*command, *mapping->memory, {!mapping->forWriting()},
                               [&](const RecentUses::Entry& earlier) {
                                 if (!severityOf(*earlier.use, *mapping)) return false;
                                 // The map has its finding by then.
                                 constexpr std::size_t kEnough = 1024;
                                 return check(*earlier.command, *earlier.use, *mapping, true) ||
                                        ++suspects == kEnough;
                               });
  }
  for (const Use& use : command->uses) {
    if (!judges(*command, use) || command->action() == Action::QueuedFree) continue;
    mappings_.findOpen(*command, *use.memory, [&](const Mapping& mapping) {
      return check(*command, use, mapping, false);
    });
    uses_.add(command, use);
  }
}

void MappedUseRule::onComplete(const Command& command) {
  mappings_.forget(command);
  uses_.forget(command);
}

}  // namespace bufscope
