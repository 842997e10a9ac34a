#include "model/diff/kernel_knowledge.h"

#include <algorithm>

#include "model/rules/rule_kind.h"

namespace bufscope {

KernelKnowledge::KernelKnowledge(Session& session) {
  const std::vector<KernelInfo> kernels = session.kernels().all();
  for (const KernelInfo& kernel : kernels) {
    (kernel.unknownBecause.empty() ? known_ : unknown_).insert(kernel.name);
    if (std::ranges::any_of(kernel.parameters, [](const ParameterInfo& each) {
          return each.access == ParameterAccess::None && isMemory(each.kind);
        }))
      withUnusedArguments_.insert(kernel.name);
  }
  for (const auto& [buffer, label] : session.links().kernelsOfBuffers()) {
    users_.emplace(buffer, session.label(label));
    // A session that the first release has trimmed lists no kernels.
    if (kernels.empty()) unknown_.insert(session.label(label));
  }
}

bool KernelKnowledge::explains(const Finding& finding, bool otherHasItMilder,
                               const KernelKnowledge& other) const {
  const RuleKind* rule = findRule(finding.rule);
  const bool needsCode = rule != nullptr && rule->needsKernelCode;
  for (const BufferId buffer : finding.buffers) {
    for (auto [user, last] = users_.equal_range(buffer); user != last; ++user) {
      const std::string& kernel = user->second;
      if (known_.contains(kernel) && other.unknown_.contains(kernel) &&
          (needsCode || otherHasItMilder))
        return true;
      // Without the code there are only notes, and findings on arguments that are never touched.
      if (unknown_.contains(kernel) && other.known_.contains(kernel) &&
          (finding.severity == Severity::Note || otherHasItMilder ||
           other.withUnusedArguments_.contains(kernel)))
        return true;
    }
  }
  return false;
}

}  // namespace bufscope
