#include <map>
#include <utility>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

using wire::Action;

class MapNotAwaited : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->action() == Action::Map) {
      MappingPtr mapping = command->mapping.lock();
      if (!mapping || command->blocking || (command->flags & CL_MAP_READ) == 0) return;
      for (const MappingPtr& dropped : std::exchange(sites_[siteOf(command->call)].dropped, {}))
        blame(*dropped, dropped->unmap->call);
      if (!command->isComplete()) unawaited_[command->call.call] = std::move(mapping);
    } else if (command->action() == Action::Unmap) {
      if (command->refused && !command->uses.empty()) judgeRefused(*command);
    } else if (command->hostAddress != 0) {
      // A later command may take the data from the pointer, with no wait on the host.
      std::erase_if(unawaited_, [&command](const auto& entry) {
        const Mapping& mapping = *entry.second;
        return command->hostAddress - mapping.pointer <
               mapping.region.end() - mapping.region.offset;
      });
    }
  }

  void onComplete(const Command& command) override {
    if (unawaited_.erase(command.call.call) != 0) sites_[siteOf(command.call)].everAwaited = true;
  }

  void onAdmit(const CommandPtr& unmap) override {
    const MappingPtr mapping = unmap->action() == Action::Unmap ? unmap->mapping.lock() : nullptr;
    if (!mapping || unawaited_.erase(mapping->map->call.call) == 0) return;
    // A pipeline that waits for its maps may drop the last ones at shutdown.
    Site& site = sites_[siteOf(mapping->map->call)];
    site.everAwaited ? site.dropped.push_back(mapping) : blame(*mapping, unmap->call);
  }

 private:
  struct Site {
    bool everAwaited = false;
    std::vector<MappingPtr> dropped;
  };

  /// Rusticl 22.3 refuses to unmap what it has not mapped yet.
  void judgeRefused(const Command& unmap) {
    const auto& open = unmap.uses.front().memory->openMaps;
    const auto found = open.find(unmap.hostAddress);
    if (found != open.end() && unawaited_.erase(found->second->map->call.call) != 0)
      blame(*found->second, unmap.call);
  }

  void blame(const Mapping& mapping, const Moment& unmap) {
    if (isBlamed(mapping.map->call)) return;
    report({Severity::Warning, mapping.map->call, {mapping.memory}}, [&] {
      return Explanation{
          .title = "Nothing waits for a non-blocking map",
          .message = fmt::format(
              "This map of {} for reading returns before the data is there, and the program unmaps "
              "it at {} without waiting for it. What the host read in between may be stale.",
              named(*mapping.memory), place(unmap)),
          .fix =
              "Pass CL_TRUE, or call clWaitForEvents on the map's event before using the pointer.",
          .related = {{"unmapped here", unmap}}};
    });
  }

  std::map<std::uint32_t, Site> sites_;
  std::map<CallId, MappingPtr> unawaited_;
};

}  // namespace

RuleKind map_not_awaited() {
  return {
      .id = "map-not-awaited",
      .severity = Severity::Warning,
      .summary = "A non-blocking map for reading is unmapped before the program has waited for it.",
      .explanation =
          "A non-blocking map gives its pointer at once, but the memory is only valid when the "
          "command has completed. If the host never learns that, it read too early or not at all.",
      .lookAlikes =
          "A later blocking call on the same in-order queue, a callback, or polling the event. An "
          "unmap that a user event holds back. Passing the pointer to a later transfer.",
      .fix = "Make the map blocking, or wait for its event.",
      .pyOpenClFix = "Call event.wait(), or pass is_blocking=True.",
      .drivers =
          "It passes when the device happens to be done and maps are zero-copy. Drivers that copy "
          "or invalidate caches at the map have not done so yet.",
      .spec = "Mapping Buffer Objects",
      .make = makeRule<MapNotAwaited>};
}

}  // namespace bufscope::rules
