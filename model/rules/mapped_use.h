#pragma once

#include "model/rules/recent_uses.h"
#include "model/rules/rule.h"

namespace bufscope {

/// The mappings of each storage that a command admitted from now on may still run into: those whose
/// unmap the host does not know to be complete.
class LiveMappings {
 public:
  explicit LiveMappings(UnjudgedTally& unjudged) : unjudged_(unjudged) {}

  /// For Observer::onEnqueue, which keeps the mapping, and Observer::onComplete.
  void add(const Command& command);
  void forget(const Command& completed);
  /// For Observer::onChange. SVM may be freed while it is mapped.
  void forgetIfGone(const Memory& memory);

  /// Visits, newest first, the mappings of `memory`'s storage that may be open when `command`
  /// starts, until `visit` gives true.
  template <typename Visit>
  void findOpen(const Command& command, const Memory& memory, Visit visit) const {
    const auto found = byRoot_.find(&memory.root());
    if (found == byRoot_.end()) return;
    for (auto each = found->second.rbegin(); each != found->second.rend(); ++each) {
      const Mapping& mapping = **each;
      if (!mapping.map->admitted || mapping.map.get() == &command) continue;
      if (mapping.map->call.call < memory.root().opaquelyUnmapped) continue;
      if (command.completeAt < mapping.map->readyAt) continue;  // See areOrdered().
      if (mapping.unmap && precedes(*mapping.unmap, command)) continue;
      if (visit(mapping)) return;
    }
  }

 private:
  /// Per storage. It bounds the cost of a command in a program that leaks maps.
  static constexpr std::size_t kMaxMappings = 1024;

  UnjudgedTally& unjudged_;
  absl::flat_hash_map<const Memory*, std::vector<MappingPtr>> byRoot_;
};

/// What the two rules on using a mapped object share. They differ in the uses that they judge.
class MappedUseRule : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override { mappings_.add(*command); }
  void onAdmit(const CommandPtr& command) override;
  void onChange(Memory& memory) override { mappings_.forgetIfGone(memory); }
  void onComplete(const Command& command) override;

 protected:
  virtual bool judges(const Command& command, const Use& use) const = 0;

 private:
  bool check(const Command& command, const Use& use, const Mapping& mapping, bool cameFirst);

  LiveMappings mappings_{findings().unjudged()};
  RecentUses uses_{findings().unjudged()};
};

}  // namespace bufscope
