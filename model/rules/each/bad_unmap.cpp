#include <unordered_map>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class BadUnmap : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->action() != wire::Action::Unmap || command->uses.empty()) return;
    Memory& memory = *command->uses.front().memory;
    if (!memory.needsMaps()) return;
    const std::uint64_t pointer = command->hostAddress;
    if (!command->mapping.expired()) {
      lastUnmaps_[memory.info.id] = {pointer, command->call};
      return;
    }
    // An unmap that failed for another reason, or the null pointer of a map that failed.
    if (memory.openMaps.contains(pointer) || (pointer == 0 && failedMaps_ > 0)) return;
    if (memory.adopted || !memory.isHeld() || isBlamed(command->call)) return;
    if (!command->refused && memory.root().opaqueMaps > 0) {
      --memory.root().opaqueMaps;
      return;
    }
    const StackId leftOpen =
        memory.openMaps.empty() ? StackId{} : memory.openMaps.begin()->second->map->call.stack;
    report(
        {.severity = Severity::Error, .at = command->call, .buffers = {&memory}, .cause = leftOpen},
        [&] { return explain(memory, pointer); });
  }

  void onCallEnd(const Call& call) override {
    if (call.status != 0 && call.action() == wire::Action::Map) ++failedMaps_;
  }

  void onRelease(Object& object, const Moment&) override {
    if (object.type == ObjectType::Memory && !object.isHeld())
      lastUnmaps_.erase(static_cast<Memory&>(object).info.id);
  }

 private:
  Explanation explain(const Memory& memory, std::uint64_t pointer) const {
    Explanation text{
        .title = "The pointer to unmap is not mapped from this buffer",
        .message = fmt::format("No current mapping of {} has this pointer.", named(memory)),
        .fix = "Pass exactly the pointer that the map returned, and the object that was mapped."};
    const auto last = lastUnmaps_.find(memory.info.id);
    if (last != lastUnmaps_.end() && last->second.first == pointer) {
      text.title = "A pointer is unmapped twice";
      text.message = fmt::format("This map of {} was already unmapped at {}.", named(memory),
                                 place(last->second.second));
      text.fix = "Unmap each map once. Set the pointer to null after the unmap, and test it here.";
      text.related.push_back({"first unmapped here", last->second.second});
      return text;
    }
    for (const auto& [start, mapping] : memory.openMaps) {
      text.related = {{"it is mapped here", mapping->map->call}};
      if (pointer - start >= mapping->region.bytes()) continue;
      text.message += fmt::format(" It points {} into the region that was mapped at {}.",
                                  counted(pointer - start, "byte"), place(mapping->map->call));
      break;
    }
    return text;
  }

  std::unordered_map<BufferId, std::pair<std::uint64_t, Moment>> lastUnmaps_;
  std::uint64_t failedMaps_ = 0;
};

}  // namespace

RuleKind bad_unmap() {
  return {
      .id = "bad-unmap",
      .severity = Severity::Error,
      .summary = "The pointer given to an unmap is not currently mapped from that object.",
      .explanation =
          "An unmap takes the pointer that a map of the same object returned, once for each map. "
          "With any other it fails, and the device never gets what the host wrote.",
      .lookAlikes =
          "Two maps that returned one address, each unmapped once. An unmap on another queue of "
          "the "
          "context.",
      .fix = "Keep the pointer that the map returned, and unmap it once.",
      .drivers =
          "Drivers that check return CL_INVALID_VALUE, which is easy to miss. Where the map was a "
          "copy, the data is then lost.",
      .spec = "Unmapping Mapped Memory Objects",
      .make = makeRule<BadUnmap>};
}

}  // namespace bufscope::rules
