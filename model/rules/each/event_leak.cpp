#include <algorithm>

#include "model/rules/object_leak_rule.h"

namespace bufscope::rules {
namespace {

class EventLeak : public ObjectLeakRule {
 public:
  using ObjectLeakRule::ObjectLeakRule;

 private:
  bool judges(ObjectType type) const override { return type == ObjectType::Event; }

  static std::string namesOf(const std::vector<LocalPtr<const Memory>>& memories) {
    constexpr std::size_t kMaxNames = 3;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < memories.size() && i < kMaxNames; ++i)
      names.push_back(named(*memories[i]));
    if (memories.size() > kMaxNames)
      names.push_back(countText(memories.size() - kMaxNames) + " more");
    return listText(names);
  }

  Explanation explain(const Pile& pile) const override {
    Explanation text{
        .title = pile.isFinal() ? "Events are never released" : "Events keep piling up",
        .message = fmt::format("{} from this {} {}.", counted(pile.count, "event"),
                               pile.begun.function(), pile.fate("released")),
        .fix =
            "Call clReleaseEvent on each event before its variable takes the next one; waiting "
            "does not release it."};
    if (wire::enqueues(wire::infoOf(pile.begun.api).action))
      text.fix += " If nothing waits for the event, pass NULL instead.";
    const auto& pinned = pile.pinned;
    if (pinned.empty()) return text;

    std::uint64_t bytes = 0;
    for (const auto& memory : pinned) bytes += memory->info.bytes;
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
          "stack, each unused once later ones were made, are a leak. So is a number that "
          "keeps growing, as for buffer-leak.",
      .lookAlikes =
          "Events that are released in a callback, or all together when the program ends by "
          "itself.",
      .fix = "Release each event, or pass NULL where nothing waits for it.",
      .drivers =
          "Every driver leaks the event itself. On Rusticl before 23.1 an event also holds its "
          "command's buffers, so their reference counts climb and they are never freed. PoCL and "
          "ROCm let the buffers go when the command ends.",
      .spec = "Event Objects",
      .make = makeRule<EventLeak>};
}

}  // namespace bufscope::rules
