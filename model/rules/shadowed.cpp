#include "model/rules/shadowed.h"

#include "model/sharing/verdict.h"

namespace bufscope {

void ShadowedRule::onEnqueue(const CommandPtr& command) {
  for (const Use& use : command->uses) {
    Memory& root = use.memory->root();
    if (!root.hasFlag(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) continue;
    for (Memory* memory : {&root, use.memory.get()}) {
      if (!known_.insert(memory->info.id).second) continue;
      const auto [entry, isNew] = sites_.try_emplace(siteOf(root.created));
      entry->second.open.push_back(memory->shared());
      if (!isNew) continue;
      postpone(root.created, [this, &site = entry->second](const EvidenceWait& waited) {
        // Ever more rarely, since each look visits all of the site's objects.
        if (waited.now >= site.nextLook || waited.over) {
          site.nextLook = 2 * waited.now;
          judge(site, waited);
        }
        return waited.over;
      });
    }
  }
}

void ShadowedRule::onChange(Memory& memory) {
  if (memory.info.destroyed != kOpenEnd) known_.erase(memory.info.id);
}

void ShadowedRule::judge(Site& site, const EvidenceWait& waited) {
  ZeroCopy open;
  std::vector<MemoryPtr> copied;
  std::erase_if(site.open, [&](const MemoryPtr& memory) {
    const Memory& root = memory->root();
    const ZeroCopy& answer = memory->info.zeroCopy;
    if (!isVerdictFinal(root.device, emulated_, waited.over)) return false;
    if (answer.verdict != Verdict::No || root.device == nullptr) return true;
    const std::uint64_t alignment =
        emulated_ ? 0 : alignmentThatAliases(*root.device, traitsOf(root));
    if (!judges(alignment)) return true;
    if (!site.example && answer.copiedBytes > 0) {
      site.example = memory->root().shared();
      site.alignment = alignment;
    }
    if (answer.copiedBytes > 0) copied.push_back(memory);
    const bool isGone = memory->info.destroyed != kOpenEnd;
    (isGone ? site.closed : open) += answer;
    return isGone;
  });
  site.all = open += site.closed;
  if (site.all.copiedBytes < kTrivialCopyBytes) return;

  const auto text = [this, &site] { return explain(*site.example, site.alignment, site.all); };
  if (!hasReported(site.example->created)) {
    copied.push_back(site.example);
    rewordAtEnd(site.example->created, [text] { return text().message; });
  }
  for (const MemoryPtr& memory : copied) {
    const Memory& root = memory->root();
    if (site.reported.size() < Finding::kMaxBuffers && site.reported.insert(root.info.id).second)
      report({Severity::Note,
              root.created,
              {&root},
              memory->info.zeroCopy.evidence.value_or(Evidence::Inferred)},
             text);
  }
}

}  // namespace bufscope
