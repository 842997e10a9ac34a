#include <algorithm>
#include <set>

#include "model/rules/pile_up.h"

namespace bufscope::rules {
namespace {

class EventLeak : public LeakRule {
 public:
  using LeakRule::LeakRule;

  void onProcessEnd(const Process& process) override {
    for (const Pile& pile : leftovers(process, ObjectType::Event).piles)
      reportPile(process, pile, explain(process, pile));
  }

 private:
  static std::vector<const Memory*> pinnedBy(const Pile& pile) {
    std::vector<const Memory*> pinned;
    std::set<const Memory*> seen;
    for (const Object* event : pile)
      for (const Memory* memory : memoriesOf(*event))
        if (seen.insert(memory).second) pinned.push_back(memory);
    return pinned;
  }

  static std::string namesOf(const std::vector<const Memory*>& memories) {
    constexpr std::size_t kMaxNames = 3;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < memories.size() && i < kMaxNames; ++i)
      names.push_back(named(*memories[i]));
    if (memories.size() > kMaxNames)
      names.push_back(countText(memories.size() - kMaxNames) + " more");
    return listText(names);
  }

  static Explanation explain(const Process& process, const Pile& pile) {
    Explanation text{
        .title = "Events are never released",
        .message = fmt::format("{} from this {} {}.", counted(pile.size(), "event"),
                               pile.front()->created.function(), neverReleased(process)),
        .fix =
            "Call clReleaseEvent on each event before its variable takes the next one; waiting "
            "does not release it."};
    if (wire::enqueues(wire::infoOf(pile.front()->created.api).action))
      text.fix += " If nothing waits for the event, pass NULL instead.";
    const std::vector<const Memory*> pinned = pinnedBy(pile);
    if (pinned.empty()) return text;

    std::uint64_t bytes = 0;
    for (const Memory* memory : pinned) bytes += memory->info.bytes;
    const Memory& fullest = **std::ranges::max_element(pinned, {}, &Memory::driverCount);
    if (fullest.driverCount > kPile + fullest.retains && fullest.info.destroyed == kOpenEnd) {
      text.title += fmt::format("; they keep {} alive", bytesText(bytes));
      text.message +=
          fmt::format(" They keep {} ({}) alive: this driver counted {} to {}.", namesOf(pinned),
                      bytesText(bytes), counted(fullest.driverCount, "reference"), named(fullest));
    } else {
      text.message +=
          fmt::format(" On drivers whose events hold their buffers, they keep {} ({}) alive.",
                      namesOf(pinned), bytesText(bytes));
    }
    text.related.push_back({fmt::format("{} is created here", named(fullest)), fullest.created});
    return text;
  }
};

}  // namespace

RuleKind event_leak() {
  return {
      .id = "event-leak",
      .severity = Severity::Warning,
      .summary = "Events from one call pile up and are never released.",
      .explanation =
          "Every enqueue that is asked for an event makes a new one, which the program owns. "
          "Writing the next event over the variable loses the last. Ten or more from one call "
          "stack, each unused once later ones were made, are a leak.",
      .lookAlikes = "Events that are released in a callback, or all together at the end.",
      .fix = "Release each event, or pass NULL where nothing waits for it.",
      .drivers =
          "Every driver leaks the event itself. On Rusticl before 23.1 an event also holds its "
          "command's buffers, so their reference counts climb and they are never freed. PoCL and "
          "ROCm let the buffers go when the command ends.",
      .spec = "Event Objects",
      .make = makeRule<EventLeak>};
}

}  // namespace bufscope::rules
