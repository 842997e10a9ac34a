#include "model/rules/mapped_use.h"

namespace bufscope::rules {
namespace {

class OverlappingWriteMaps : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    mappings_.add(*command);
    if (command->status == CL_INVALID_OPERATION) check(*command);
  }
  void onAdmit(const CommandPtr& command) override { check(*command); }
  void onChange(Memory& memory) override { mappings_.forgetIfGone(memory); }
  void onComplete(const Command& command) override { mappings_.forget(command); }

 private:
  void check(const Command& map) {
    if (map.action() != wire::Action::Map || map.uses.empty()) return;
    const Use& use = map.uses.front();
    const Mapping second{use.memory.get(), use.region, map.flags};
    mappings_.findOpen(map, *use.memory, [&](const Mapping& first) {
      // A refused map has no place in a queue, so any unmap counts as before it.
      if ((map.refused && first.unmap) || (!first.forWriting() && !second.forWriting()) ||
          !overlap(first.region, second.region))
        return false;
      report({.severity = Severity::Error,
              .at = map.call,
              .buffers = {second.memory, first.memory},
              .cause = first.map->call.stack},
             [&] { return explain(first, second); });
      return true;
    });
  }

  static std::string describe(const Mapping& mapping) {
    return fmt::format("{} of {} for {}", rangeText(*mapping.memory, mapping.region),
                       named(*mapping.memory), mapping.forWriting() ? "writing" : "reading");
  }

  Explanation explain(const Mapping& first, const Mapping& second) const {
    Explanation text{
        .title = "Two mapped regions overlap, and one is mapped for writing",
        .message = fmt::format("This call maps {}, while the map of {} at {} {} still in effect.",
                               describe(second), describe(first), place(first.map->call),
                               first.unmap ? "may be" : "is"),
        .fix =
            "Unmap the first before this one, or map regions that do not overlap. Offsets and "
            "sizes are in bytes.",
        .related = {{"the first map", first.map->call}}};
    if (first.unmap) {
      text.fix =
          "Pass the unmap's event in this map's wait list, or put both on one in-order queue.";
      text.related.push_back({"unmapped here, but nothing orders the two", first.unmap->call});
    }
    return text;
  }

  LiveMappings mappings_{findings().unjudged()};
};

}  // namespace

RuleKind overlapping_write_maps() {
  return {
      .id = "overlapping-write-maps",
      .severity = Severity::Error,
      .summary = "Two mapped regions overlap, and one of them is mapped for writing.",
      .explanation =
          "Mapping for writing what is already mapped for writing has to fail, also through a "
          "sub-buffer. A map for reading has undefined contents while one for writing overlaps it.",
      .lookAlikes =
          "Maps for writing that do not overlap. Any number of overlapping maps for reading.",
      .fix = "Unmap the first, or correct the offsets.",
      .drivers =
          "PoCL 3.1 and Rusticl 22.3 accept it. Where each map is a copy (NVIDIA, Rusticl from "
          "24.2), the later "
          "unmap overwrites what was written through the other.",
      .spec = "Mapping Buffer Objects",
      .make = makeRule<OverlappingWriteMaps>};
}

}  // namespace bufscope::rules
