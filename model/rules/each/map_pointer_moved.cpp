#include <algorithm>
#include <unordered_map>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class MapPointerMoved : public Rule {
 public:
  using Rule::Rule;

  void onProcess(const Process& process) override { emulated_ = process.checks.emulated; }

  void onEnqueue(const CommandPtr& command) override {
    // The emulation moves them all, which says nothing of the program or its driver.
    const MappingPtr mapping =
        command->action() == wire::Action::Map && !emulated_ ? command->mapping.lock() : nullptr;
    if (!mapping || mapping->memory->adopted) return;
    const Memory& memory = *mapping->memory;
    const Memory& root = memory.root();
    // An image's own rows may be padded, so only a pointer before its array is sure to be outside.
    const bool outside = root.hostAddress != 0 &&
                         (mapping->pointer < root.hostAddress ||
                          (!root.image && mapping->pointer - root.hostAddress >= root.info.bytes));
    if (outside)
      return report({Severity::Note, command->call, {&memory}},
                    [&] { return explainOutside(*mapping); });

    std::vector<Earlier>& maps = earlier_[memory.info.id];
    const auto same = std::ranges::find(maps, mapping->region, &Earlier::region);
    if (same == maps.end()) {
      if (maps.size() < kMostRegions)
        maps.push_back({mapping->region, mapping->pointer, command->call});
      else
        omit(Omission::ManyRepeats);
      return;
    }
    if (same->pointer != mapping->pointer)
      report({Severity::Note, command->call, {&memory}},
             [&] { return explainMove(*mapping, *same); });
    *same = {mapping->region, mapping->pointer, command->call};
  }

  void onChange(Memory& memory) override {
    if (memory.info.destroyed != kOpenEnd) earlier_.erase(memory.info.id);
  }

 private:
  static constexpr std::size_t kMostRegions = 256;

  struct Earlier {
    Region region;
    std::uint64_t pointer = 0;
    Moment map;
  };

  static Explanation explainOutside(const Mapping& mapping) {
    const Memory& memory = *mapping.memory;
    return {.title = "A mapped region lies outside the buffer's host memory",
            .message = fmt::format(
                "This map of {} returned {:#x}, outside its CL_MEM_USE_HOST_PTR memory. The driver "
                "maps a copy of {}, and the host memory stays stale.",
                named(memory), mapping.pointer, bytesText(mapping.region.bytes())),
            .fix =
                "Use the pointer that the map returns, and not the host pointer. 'bufscope probe' "
                "shows which memory is zero-copy on this device.",
            .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
  }

  static Explanation explainMove(const Mapping& mapping, const Earlier& earlier) {
    return {
        .title = "The mapped pointer changes from map to map",
        .message = fmt::format("This map of {} returned {:#x}, and the one before it {:#x}. The "
                               "driver gives {} a new address each time, so an address that was "
                               "given to a camera or io_uring would have to be registered again.",
                               named(*mapping.memory), mapping.pointer, earlier.pointer,
                               bytesText(mapping.region.bytes())),
        .fix =
            "Use the pointer of each map. For a fixed address, use CL_MEM_USE_HOST_PTR or import a "
            "dma-buf.",
        .related = {{"the same bytes were mapped elsewhere here", earlier.map}}};
  }

  std::unordered_map<BufferId, std::vector<Earlier>> earlier_;
  bool emulated_ = false;
};

}  // namespace

RuleKind map_pointer_moved() {
  return {
      .id = "map-pointer-moved",
      .severity = Severity::Note,
      .summary =
          "Maps of one region return different addresses, or one outside the buffer's host memory.",
      .explanation =
          "Nothing ties one map's address to the next. A driver that moves it usually allocates "
          "and "
          "fills a block for each map, and a program that keeps the first pointer breaks on it.",
      .lookAlikes = "Maps of different regions. The emulation's own moving pointers.",
      .fix = "Use the pointer that each map returns.",
      .drivers = "Rusticl from 24.2 maps into heap blocks. PoCL and NVIDIA keep the address.",
      .spec = "Mapping Buffer Objects",
      .make = makeRule<MapPointerMoved>};
}

}  // namespace bufscope::rules
