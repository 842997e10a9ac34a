#include <map>

#include "model/rules/pile_up.h"

namespace bufscope::rules {
namespace {

class MapLeak : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->action() == wire::Action::Launch) ++launches_;
    const MappingPtr mapping = command->mapping.lock();
    if (!mapping) return;
    auto& open = open_[mapping->memory->info.process];
    if (mapping->unmap)
      open.erase(mapping->map->call.call);
    else
      open[command->call.call] = {command->call, command->uses.front().memory, mapping->region,
                                  launches_};
  }

  void onRelease(Object& object, const Moment&) override {
    // The SVM allocator of opencl.hpp maps what it makes, and frees it so.
    const Memory* freed = asAllocation(object);
    if (freed != nullptr && freed->openMaps.size() == 1)
      open_[freed->info.process].erase(freed->openMaps.begin()->second->map->call.call);
  }

  void onProcessEnd(const Process& process) override {
    std::map<std::pair<StackId, BufferId>, std::vector<const OpenMap*>> groups;
    for (const auto& [call, map] : open_[process.info.id])
      groups[{map.call.stack, map.memory->info.id}].push_back(&map);
    for (const auto& [key, maps] : groups) {
      // Slices that are mapped together at start-up and kept do not grow in number.
      const bool grows = maps.front()->launches != maps.back()->launches ||
                         overlap(maps.front()->region, maps.back()->region);
      if (maps.size() < kPile || !grows || maps.front()->memory->root().opaquelyUsed) continue;
      Explanation text = explain(*maps.front()->memory, maps.size());
      for (const OpenMap* map : maps)
        report({Severity::Warning,
                map->call,
                {map->memory.get()},
                process.endedOrderly ? Evidence::Observed : Evidence::Inferred},
               [&text] { return text; });
    }
    open_.erase(process.info.id);
  }

 private:
  struct OpenMap {
    Moment call;
    MemoryPtr memory;
    Region region;
    std::uint64_t launches;
  };

  static Explanation explain(const Memory& memory, std::size_t count) {
    return {.title = "Maps are never unmapped",
            .message = fmt::format("{} of {} from this line piled up with no unmap.",
                                   counted(count, "map"), named(memory)),
            .fix = fmt::format("Call {} once for each map, when the host is done with it.",
                               unmapFunctionOf(memory)),
            .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
  }

  std::map<ProcessId, std::map<CallId, OpenMap>> open_;
  std::uint64_t launches_ = 0;
};

}  // namespace

RuleKind map_leak() {
  return {
      .id = "map-leak",
      .severity = Severity::Warning,
      .summary = "Maps from one call pile up and are never unmapped.",
      .explanation =
          "Each map needs an unmap of its own, even if it returns the same pointer as the last. "
          "Ten "
          "or more open maps of one object from one call stack, made as the program works, are a "
          "leak.",
      .lookAlikes = "Staging buffers, or slices of one, that are mapped once at start-up and kept.",
      .fix = "Unmap each map.",
      .drivers =
          "Where a map is the buffer's own memory, only a little bookkeeping leaks. Where it is a "
          "copy (Rusticl from 24.2), each map can leak its whole size.",
      .spec = "Unmapping Mapped Memory Objects",
      .make = makeRule<MapLeak>};
}

}  // namespace bufscope::rules
