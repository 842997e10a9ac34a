#include <fmt/format.h>

#include <map>
#include <set>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/process.h"

namespace bufscope::rules {
namespace {

using wire::Field;

class TimingNotReady : public Rule {
 public:
  using Rule::Rule;

  void onCallBegin(const Process& process, const Call& call) override {
    if (call.api != wire::Api::clGetEventProfilingInfo) return;
    const Event* event = process.objects.find<Event>(call.inputs().get(Field::Event));
    if (event == nullptr || !event->isHeld()) return;
    if (const auto asked = asked_.find(event); asked != asked_.end()) {
      Query& first = *asked->second;
      if (first.failed && first.name == call.inputs().get(Field::Query))
        retrying_.insert(siteOf(first.call));
      return;
    }
    const CommandPtr command = event->command.lock();
    if (command && command->queue && command->queue->profiles && !command->isComplete())
      asked_[event] = open_[call.call] =
          std::make_shared<Query>(Query{call, command, call.inputs().get(Field::Query)});
  }

  void onCallEnd(const Call& call) override {
    const auto ended = open_.empty() ? decltype(open_)::node_type() : open_.extract(call.call);
    if (!ended || (call.status != 0 && call.status != CL_PROFILING_INFO_NOT_AVAILABLE)) return;
    const std::shared_ptr<Query>& query = ended.mapped();
    query->failed = call.status != 0;
    postpone(call, [this, query](const EvidenceWait& waited) {
      constexpr Time kTimeToRetry = 2'000'000'000;
      if (retrying_.contains(siteOf(query->call))) return true;
      const bool mayRetry =
          (query->failed && !query->isReleased) || waited.now < query->call.time + kTimeToRetry;
      if (mayRetry && !waited.over) return false;
      report({Severity::Warning, query->call}, [&] { return explain(*query); });
      return true;
    });
  }

  void onRelease(Object& object, const Moment&) override {
    if (asked_.empty() || object.isHeld()) return;
    if (const auto asked = asked_.extract(&object)) asked.mapped()->isReleased = true;
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(asked_, [&](auto& each) { return each.second->call.process == process.info.id; });
  }

 private:
  struct Query {
    Moment call;
    CommandPtr command;
    std::uint64_t name = 0;
    bool failed = false;
    bool isReleased = false;
  };

  static Explanation explain(const Query& query) {
    return {.title = "Profiling times are read before the command is complete",
            .message = fmt::format(
                "clGetEventProfilingInfo asks about {} before anything has waited for it. {}",
                named(*query.command),
                query.failed
                    ? "It fails with CL_PROFILING_INFO_NOT_AVAILABLE and leaves the "
                      "variable as it was, and the program does not ask again."
                    : "It worked this time, but it fails whenever the command is still running."),
            .fix = "Call clWaitForEvents on the event first. clFlush does not wait.",
            .related = {{"the command is enqueued here", query.command->call}}};
  }

  /// The first query of each event that was too early.
  std::map<const Object*, std::shared_ptr<Query>> asked_;
  std::map<CallId, std::shared_ptr<Query>> open_;
  std::set<std::uint32_t> retrying_;  ///< Sites that poll with it.
};

}  // namespace

RuleKind timing_not_ready() {
  return {.id = "timing-not-ready",
          .severity = Severity::Warning,
          .summary = "A command's profiling times are read before it is known to be complete.",
          .explanation =
              "clGetEventProfilingInfo does not wait. Until the command is complete it fails, and "
              "a program that ignores the status reports zero or an old value as a measurement.",
          .lookAlikes =
              "A wait, a later blocking call on the same in-order queue, a callback or a polled "
              "status before it. A line that asks again after it has failed.",
          .fix = "Wait for the event first.",
          .drivers =
              "It works while the command is short, or the enqueue itself waits. A slower device "
              "fails it.",
          .spec = "Profiling Operations on Memory Objects and Kernels",
          .make = makeRule<TimingNotReady>};
}

}  // namespace bufscope::rules
