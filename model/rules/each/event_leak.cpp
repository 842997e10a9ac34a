#include <algorithm>

#include "model/rules/object_leak_rule.h"

namespace bufscope::rules {
namespace {

class EventLeak : public ObjectLeakRule {
 public:
  using ObjectLeakRule::ObjectLeakRule;

 private:
  bool judges(ObjectType type) const override { return type == ObjectType::Event; }

  static std::string briefList(std::vector<std::string> names) {
    constexpr std::size_t kMaxNames = 3;
    if (names.size() <= kMaxNames) return listText(names);
    names[kMaxNames] = countText(names.size() - kMaxNames) + " more";
    names.resize(kMaxNames + 1);
    return listText(names);
  }

  static std::string namesOf(const std::vector<LocalPtr<const Memory>>& memories) {
    std::vector<std::string> names;
    names.reserve(memories.size());
    for (const auto& memory : memories) names.push_back(named(*memory));
    return briefList(std::move(names));
  }

  /// " of kernel 'blur'", or nothing.
  static std::string ofKernels(const Pile& pile) {
    std::vector<std::string> names;
    names.reserve(pile.kernels.size());
    for (const std::string& kernel : pile.kernels) names.push_back("'" + kernel + "'");
    if (names.empty()) return {};
    return (names.size() == 1 ? " of kernel " : " of kernels ") + briefList(names);
  }

  Explanation explain(const Pile& pile) const override {
    const std::string kernels = ofKernels(pile);
    const std::string briefly = pile.kernels.size() == 1 ? kernels : "";
    Explanation text{.title = pile.isFinal()
                                  ? fmt::format("Events{} are never released", briefly)
                                  : fmt::format("The number of events{} keeps growing", briefly),
                     .message = fmt::format("{} from this {}{} {}.", counted(pile.count, "event"),
                                            pile.begun.function(), kernels, pile.fate("released")),
                     .fix =
                         "Call clReleaseEvent on each event before its variable is overwritten. "
                         "Waiting for an event does not release it."};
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
      text.message += fmt::format(" On some drivers they also keep {} ({}) alive.", namesOf(pinned),
                                  bytesText(bytes));
    }
    text.related.push_back({fmt::format("{} is created here", named(fullest)), fullest.created});
    return text;
  }
};

}  // namespace

RuleKind event_leak() {
  return {.id = "event-leak",
          .severity = Severity::Warning,
          .summary = "One call creates more and more events, and they are never released.",
          .explanation =
              "Every enqueue that returns an event creates a new one, which the program must "
              "release. Overwriting the variable loses the previous event. Ten or more from one "
              "call stack, each unused after later ones were created, are a leak. So is a number "
              "that keeps growing, as for buffer-leak.",
          .lookAlikes =
              "Events that are released in a callback, or all together when the program ends by "
              "itself.",
          .fix = "Release each event, or pass NULL where nothing waits for it.",
          .pyOpenClFix =
              "An event is released with its last Python reference, so look for a list that keeps "
              "them.",
          .drivers =
              "Every driver leaks the event itself. On Rusticl before 23.1 an event also holds its "
              "command's buffers, so their reference counts climb and they are never freed. PoCL "
              "and ROCm release the buffers when the command ends.",
          .spec = "Event Objects",
          .make = makeRule<EventLeak>};
}

}  // namespace bufscope::rules
