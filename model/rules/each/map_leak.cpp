#include <map>

#include "model/rules/leak_rule.h"

namespace bufscope::rules {
namespace {

class MapLeak : public LeakRule {
 public:
  using LeakRule::LeakRule;

  void onEnqueue(const CommandPtr& command) override {
    // A map for reading is no work between itself and the next.
    const MappingPtr mapping = command->mapping.lock();
    if (!mapping) return LeakRule::onEnqueue(command);
    const Moment& map = mapping->map->call;
    if (mapping->unmap) return close(map, command->call);
    const MemoryPtr& memory = command->uses.front().memory;
    open_[map.call] = {map, memory, mapping->region};
    noteMade(keyOf(map, memory->info.id), map);
  }

  void onRelease(Object& object, const Moment& release) override {
    // The SVM allocator of opencl.hpp maps what it makes, and frees it so.
    const Memory* freed = asAllocation(object);
    if (freed != nullptr && freed->openMaps.size() == 1)
      close(freed->openMaps.begin()->second->map->call, release);
  }

  void onProcessEnd(const Process& process) override {
    LeakRule::onProcessEnd(process);
    std::erase_if(open_,
                  [&](const auto& map) { return map.second.call.process == process.info.id; });
  }

 private:
  struct OpenMap {
    Moment call;
    MemoryPtr memory;
    Region region;
  };

  void close(const Moment& map, const Moment& at) {
    if (const auto closed = open_.extract(map.call))
      noteLetGo(keyOf(map, closed.mapped().memory->info.id), map, at);
  }

  void gather(const Process&, Holdings& holdings) const override {
    for (const auto& [call, map] : open_)
      if (const auto list = holdings.find(keyOf(map.call, map.memory->info.id));
          list != holdings.end())
        list->second.push_back({map.call, map.memory.get()});
  }

  bool isGrowthALeak(const std::vector<Held>& maps, const History&) const override {
    return maps.size() >= kPile && !open_.at(maps.front().made.call).memory->root().opaquelyTaken;
  }

  bool isLeftoverALeak(const std::vector<Held>& maps, const History& history,
                       const Process&) const override {
    // Slices that are mapped together at start-up and kept do not grow in number.
    return isGrowthALeak(maps, history) &&
           (history.spansWork || overlap(open_.at(maps.front().made.call).region,
                                         open_.at(maps.back().made.call).region));
  }

  Explanation explain(const Pile& pile) const override {
    const auto& memory = static_cast<const Memory&>(*pile.first);
    return {.title = pile.isFinal() ? "Maps are never unmapped"
                                    : "The number of mapped regions keeps growing",
            .message = fmt::format("{} of {} from this line {}.", counted(pile.count, "map"),
                                   named(memory), pile.fate("unmapped")),
            .fix = fmt::format("Call {} once for each map, when the host is done with it.",
                               unmapFunctionOf(memory)),
            .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
  }

  std::map<CallId, OpenMap> open_;
};

}  // namespace

RuleKind map_leak() {
  return {
      .id = "map-leak",
      .severity = Severity::Warning,
      .summary = "One call maps a buffer again and again, and never unmaps it.",
      .explanation =
          "Each map needs an unmap of its own, even if it returns the same pointer as the last. "
          "Ten or more mapped regions of one object from one call stack, added while the program "
          "works, are a leak. So is a number that keeps growing, as for buffer-leak.",
      .lookAlikes = "Staging buffers, or slices of one, that are mapped once at start-up and kept.",
      .fix = "Unmap each map.",
      .pyOpenClFix = kPyOpenClUnmap,
      .drivers =
          "Where maps are zero-copy, only a little bookkeeping leaks. Where they are copies "
          "(Rusticl from 24.2), each can leak its whole size.",
      .spec = "Unmapping Mapped Memory Objects",
      .make = makeRule<MapLeak>};
}

}  // namespace bufscope::rules
