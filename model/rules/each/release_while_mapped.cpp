#include <algorithm>
#include <set>

#include "model/rules/leak_rule.h"

namespace bufscope::rules {
namespace {

class ReleaseWhileMapped : public Rule {
 public:
  using Rule::Rule;

  void onRelease(Object& object, const Moment& release) override {
    if (object.type != ObjectType::Memory || object.isHeld()) return;
    const auto& memory = static_cast<const Memory&>(object);
    if (memory.openMaps.empty() || memory.root().opaquelyTaken || memory.isAllocation()) return;
    const Mapping& open = *memory.openMaps.begin()->second;
    const Moment& map = open.map->call;
    const auto repeats = std::ranges::count_if(memory.openMaps, [&](const auto& other) {
      return other.second->map->call.stack == map.stack &&
             overlap(other.second->region, open.region);
    });
    // That is a map-leak, or the sequel to an unmap with the wrong pointer.
    if (static_cast<std::size_t>(repeats) >= kPile || missedUnmaps_.erase(memory.info.id) != 0)
      return;
    report({Severity::Warning, release, {&memory}}, [&] {
      return Explanation{
          .title = "A buffer is released while it is mapped",
          .message = fmt::format("The last reference to {} is released while {} from {} is still "
                                 "in effect. The mapped pointer is invalid after this call.",
                                 named(memory), counted(memory.openMaps.size(), "map"), place(map)),
          .fix =
              "Enqueue clEnqueueUnmapMemObject before the release. There is no need to wait for "
              "it.",
          .related = {{"mapped here", map}}};
    });
  }

  void onEnqueue(const CommandPtr& command) override {
    if (command->action() != wire::Action::Unmap || !command->mapping.expired()) return;
    for (const Use& use : command->uses)
      if (!use.memory->openMaps.empty()) missedUnmaps_.insert(use.memory->info.id);
  }

 private:
  std::set<BufferId> missedUnmaps_;
};

}  // namespace

RuleKind release_while_mapped() {
  return {
      .id = "release-while-mapped",
      .severity = Severity::Warning,
      .summary = "The last reference to an object is released while it is mapped.",
      .explanation =
          "The specification does not say what becomes of a map when its object is released. The "
          "pointer may dangle at once, or the object may never be freed.",
      .lookAlikes =
          "An unmap that is enqueued but has not run. Dropping a reference that is not the last. "
          "Freeing SVM that is mapped.",
      .fix = "Enqueue the unmap before the release.",
      .pyOpenClFix = kPyOpenClUnmap,
      .drivers =
          "PoCL keeps a mapped object alive, so it leaks. Others free it and leave the pointer "
          "dangling.",
      .spec = "Retaining and Releasing Memory Objects",
      .make = makeRule<ReleaseWhileMapped>};
}

}  // namespace bufscope::rules
