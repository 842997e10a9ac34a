#include <fmt/format.h>

#include <map>

#include "model/data/wording.h"
#include "model/rules/growth.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/process.h"

namespace bufscope::rules {
namespace {

class EventsPileUp : public Rule {
 public:
  using Rule::Rule;

  void onCreate(Object& object) override {
    const Queue* queue = queueOf(object);
    if (queue == nullptr) return;
    Site& site = sites_[keyOf(object)];
    ++site.made;
    ++site.held;
    const std::uint64_t finished =
        site.held - std::min<std::uint64_t>(site.held, queue->unfinished);
    if (finished <= site.mostFinished) return;
    site.mostFinished = finished;
    site.peak = object.created;
  }

  void onRelease(Object& object, const Moment& release) override {
    if (object.isHeld() || queueOf(object) == nullptr) return;
    Site& site = sites_[keyOf(object)];
    site.held -= site.held > 0 ? 1 : 0;
    site.release = release;
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(sites_, [&](const auto& each) {
      if (each.first.first == process.info.id && !process.wasInterrupted) judge(each.second);
      return each.first.first == process.info.id;
    });
  }

 private:
  static constexpr std::uint64_t kMany = 1000;

  struct Site {
    std::uint64_t made = 0;
    std::uint64_t held = 0;
    std::uint64_t mostFinished = 0;
    Moment peak;
    Moment release;
  };

  /// Null unless it is a command's event.
  static const Queue* queueOf(const Object& object) {
    const bool isCommands =
        object.type == ObjectType::Event && object.owner && object.owner->type == ObjectType::Queue;
    return isCommands ? static_cast<const Queue*>(object.owner.get()) : nullptr;
  }

  std::pair<ProcessId, std::uint32_t> keyOf(const Object& event) const {
    return {event.created.process, siteOf(event.created)};
  }

  void judge(const Site& site) {
    // Batches are bounded, and what is left at the end is a leak.
    if (site.mostFinished < kMany || 3 * site.mostFinished < 2 * site.made || site.held >= kPile)
      return;
    report({Severity::Note, site.peak}, [&] {
      return Explanation{
          .title = "Finished events are kept until the end",
          .message = fmt::format(
              "At least {} of the {} from this {} were held at once after their commands had "
              "finished. They are released in the end, but their number grows with the run.",
              countText(site.mostFinished), counted(site.made, "event"), site.peak.function()),
          .fix =
              "Release each event after you have waited for it and read its profiling times, or "
              "pass NULL where none is needed.",
          .related = {{"the last is released here", site.release}}};
    });
  }

  std::map<std::pair<ProcessId, std::uint32_t>, Site> sites_;
};

}  // namespace

RuleKind events_pile_up() {
  return {
      .id = "events-pile-up",
      .severity = Severity::Note,
      .summary =
          "Finished events are kept in ever greater number, though they are released in the end.",
      .explanation =
          "A thousand or more events from one line, and two thirds of all that it creates, are "
          "held after the program has waited for their commands. A longer run would hold more.",
      .lookAlikes =
          "Batches that are released while the program runs. Events of commands that nothing has "
          "waited for yet. Those that are never released are an event-leak.",
      .fix = "Release each event as soon as it is not needed.",
      .drivers =
          "Each takes memory in the driver, and on Rusticl 22.3 keeps its command's buffers alive.",
      .spec = "Event Objects",
      .make = makeRule<EventsPileUp>};
}

}  // namespace bufscope::rules
