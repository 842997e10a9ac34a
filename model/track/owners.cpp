#include "model/track/owners.h"

#include <utility>

namespace bufscope {
namespace {

/// The step at which the object that comes back at `index` gets a name, or else the last.
std::size_t namingStep(const std::vector<Owners::Step>& steps, std::size_t index) {
  while (index + 1 < steps.size() && steps[index].escapeStep.name.empty()) ++index;
  return index;
}

}  // namespace

void Owners::add(const std::vector<Step>& steps, bool isMemory) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].escapeStep.member.empty()) continue;
    Type& type = types_[{steps[i].escapeStep.type, isMemory}];
    const auto keep = [this](auto& set, const auto& value) {
      if (set.size() < 2 && set.insert(value).second && set.size() == 2) ++version_;
    };
    keep(type.members, steps[i].escapeStep.member);
    // A method may be called on one object from many lines.
    const Step& naming = steps[namingStep(steps, i)];
    keep(type.objects, naming.escapeStep.isNewObject ? std::to_string(naming.node->call->id)
                                                     : naming.escapeStep.name);
    if (type.firstCall == nullptr) type.firstCall = naming.node->call;
  }
  for (auto& [key, type] : types_)
    if (type.firstCall->creations.size() > 1 && !std::exchange(type.makesMore, true)) ++version_;
}

Owners::Owner Owners::find(const std::vector<Step>& steps, bool isMemory) const {
  Owner owner;
  std::string within;  // Such as ".input", once the name is that of an object around the buffer.
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const EscapeStep& escapeStep = steps[i].escapeStep;
    if (!escapeStep.member.empty()) {
      const Type& type = types_.at({escapeStep.type, isMemory});
      const EscapeStep& naming = steps[namingStep(steps, i)].escapeStep;
      const bool isShared = type.objects.size() > 1;
      const bool isWrapper = type.members.size() == 1 && !escapeStep.member.ends_with(']') &&
                             (isShared || (naming.isNewObject && !type.makesMore));
      const bool hasName = !naming.name.empty();
      if (!(isWrapper && (hasName || isShared)) && !(isShared && hasName)) break;
      if (!isWrapper)
        within.insert(
            0, escapeStep.member.starts_with('[') ? escapeStep.member : '.' + escapeStep.member);
      if (!owner.name.empty()) owner.innerNames.push_back(std::exchange(owner.name, ""));
    }
    owner.depth = steps[i].node->depth;
    if (escapeStep.name.empty()) continue;
    if (!owner.name.empty()) owner.innerNames.push_back(owner.name);
    owner.name = escapeStep.name + within;
  }
  return owner;
}

}  // namespace bufscope
