#include <algorithm>
#include <deque>
#include <map>

#include "model/rules/rule.h"
#include "model/rules/silent_waits.h"

namespace bufscope::rules {
namespace {

bool mayBlock(const Call& call) {
  return call.action() == wire::Action::Wait || call.action() == wire::Action::Finish ||
         call.inputs().get(wire::Field::Blocking) != 0;
}

/// For a call that may block.
bool hasAnythingToWaitFor(const Process& process, const Call& call) {
  if (call.action() == wire::Action::Finish) {
    const Queue* queue = process.objects.find<Queue>(call.inputs().get(wire::Field::Queue));
    return queue != nullptr && queue->unfinished > 0;
  }
  bool found = call.action() != wire::Action::Wait;
  call.inputs().forEach(wire::Field::Wait, [&](std::uint64_t handle) {
    const Event* event = process.objects.find<Event>(handle);
    const CommandPtr command = event != nullptr ? event->command.lock() : nullptr;
    found |= command && !command->isComplete();
  });
  return found;
}

class MissingFlush : public Rule {
 public:
  using Rule::Rule;

  void onCallBegin(const Process& process, const Call& call) override {
    callbacks_.beginCall(process, call);
    if (call.isInCallback && mayBlock(call))
      blameCallback(call, hasAnythingToWaitFor(process, call));
  }
  void onCallEnd(const Call& call) override { callbacks_.endCall(call); }
  void onCallback(const Call& callback) override { callbacks_.beginCallback(callback); }
  void onPoll(const Call& call, const CommandPtr& command, bool isDone) override {
    polls_.poll(call, command, isDone);
  }
  void onTick(const Process& process, const Moment&) override { polls_.tick(process); }

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused) return;
    polls_.goOn(command->call.thread);
    for (const CommandPtr& producer : command->waits) {
      if (!producer->queue || producer->queue == command->queue || producer->isSubmitted())
        continue;
      edges_.push_back({producer, command});
      if (edges_.size() <= kMaxEdges) continue;
      if (!edges_.front().producer->isSubmitted()) omit(Omission::ManyUnflushed);
      edges_.pop_front();
    }
  }

  void onWait(const Call& wait, std::span<const NodePtr> targets) override {
    checkEdges(targets, wait, wait.end != kOpenEnd);
  }

  void onFlush(const Queue& queue, const Moment& flush) override {
    polls_.goOn(flush.thread);
    Flushers& flushers = flushers_[queue.info.id];
    flushers.several |= flushers.last != ThreadId{} && flushers.last != flush.thread;
    flushers.last = flush.thread;
    std::erase_if(suspectWaits_, [&](const SuspectWait& suspectWait) {
      return suspectWait.edge.producer->queue.get() == &queue &&
             suspectWait.wait.thread != flush.thread;
    });
  }

  void onProcessEnd(const Process& process) override {
    polls_.end(process);
    callbacks_.end(process);
    std::erase_if(suspectWaits_, [&](const SuspectWait& suspectWait) {
      if (suspectWait.edge.producer->queue->info.process != process.info.id) return false;
      // One that got through just before the program was cut off may have had its flush coming.
      if (process.endedOrderly || !suspectWait.returned) blame(suspectWait.edge, suspectWait.wait);
      return true;
    });
  }

 private:
  static constexpr std::size_t kMaxEdges = 1024;

  struct Edge {
    CommandPtr producer;
    CommandPtr consumer;  ///< Null if the host waits for the producer itself.
  };
  struct SuspectWait {
    Edge edge;
    Moment wait;
    bool returned;
  };
  struct Flushers {
    ThreadId last{};
    bool several = false;
  };

  void checkEdges(std::span<const NodePtr> targets, const Moment& wait, bool returned) {
    std::erase_if(edges_, [&](const Edge& edge) {
      if (edge.producer->isSubmitted()) return true;
      const bool needed = std::ranges::any_of(targets, [&edge](const NodePtr& target) {
        return target == edge.consumer ||
               (!target->isComplete() && surelyPrecedes(*edge.consumer, *target));
      });
      if (needed) blocked(edge, wait, returned);
      return needed;
    });
  }

  void onPolled(const SilentWait& silent) {
    if (!silent.awaited->isSubmitted())
      blocked({silent.awaited}, silent.wait, silent.hasEnded);
    else
      checkEdges(std::array<NodePtr, 1>{silent.awaited}, silent.wait, silent.hasEnded);
  }

  void onCallbackAwaited(const SilentWait& silent) {
    if (silent.hasEnded || !silent.awaited->isSubmitted())
      blocked({silent.awaited}, silent.wait, silent.hasEnded);
  }

  /// The flush has no deadline, so another thread that works with the queue may yet make it.
  void blocked(const Edge& edge, const Moment& wait, bool returned) {
    const Flushers& flushers = flushers_[edge.producer->queue->info.id];
    const bool othersMayFlush = edge.producer->call.thread != wait.thread || flushers.several ||
                                (flushers.last != ThreadId{} && flushers.last != wait.thread);
    if (!othersMayFlush)
      blame(edge, wait);
    else if (suspectWaits_.size() < kMaxEdges)
      suspectWaits_.push_back({edge, wait, returned});
    else
      omit(Omission::ManyUnflushed);
  }

  void blame(const Edge& edge, const Moment& wait) {
    const Command& producer = *edge.producer;
    if (!edge.consumer) return blameSilentWait(producer, wait);
    report({Severity::Warning, edge.consumer->call}, [&] {
      return Explanation{
          .title = "A command waits for a queue that is not flushed",
          .message = fmt::format(
              "{} on {} waits for {} on {}, which has not been flushed. The host then waits in {}, "
              "and hangs on a driver that submits commands only at a flush.",
              capitalised(named(*edge.consumer)), named(*edge.consumer->queue), named(producer),
              named(*producer.queue), wait.function()),
          .fix = fmt::format("Call clFlush on {} after the enqueue at {}.", named(*producer.queue),
                             place(producer.call)),
          .related = {{"the awaited command is enqueued here", producer.call},
                      {"the host blocks here", wait}}};
    });
  }

  void blameSilentWait(const Command& command, const Moment& wait) {
    const bool polls = wait.api == wire::Api::clGetEventInfo;
    report(
        {Severity::Warning, command.call, {}, polls ? Evidence::Observed : Evidence::Inferred},
        [&] {
          return Explanation{
              .title = polls ? "The host polls a command that is not flushed"
                             : "The host waits for the callback of a command that is not flushed",
              .message =
                  fmt::format("The host {} {}, but nothing has flushed {}, and {} does not. A "
                              "driver that submits only at a flush never starts the command.",
                              polls ? "keeps asking for the status of" : "waits for a callback on",
                              named(command), named(*command.queue), wait.function()),
              .fix = fmt::format("Call clFlush on {} after this enqueue.", named(*command.queue)),
              .related = {{polls ? "the host polls here" : "the callback is set here", wait}}};
        });
  }

  void blameCallback(const Call& call, bool waits) {
    report({waits ? Severity::Warning : Severity::Note, call}, [&] {
      return Explanation{
          .title = "A callback makes a blocking call",
          .message = fmt::format(
              "{} may block, and is called inside a callback, which is undefined behaviour. {}",
              call.function(),
              waits ? "A driver that runs callbacks and commands on one thread deadlocks."
                    : "It had nothing left to wait for this time."),
          .fix =
              "Let the callback only signal another thread, or enqueue without blocking and call "
              "clFlush."};
    });
  }

  std::deque<Edge> edges_;
  std::vector<SuspectWait> suspectWaits_;
  std::map<QueueId, Flushers> flushers_;
  PollingWaits polls_{[this](const SilentWait& wait) { onPolled(wait); }};
  CallbackWaits callbacks_{[this](const SilentWait& wait) { onCallbackAwaited(wait); }};
};

}  // namespace

RuleKind missing_flush() {
  return {
      .id = "missing-flush",
      .severity = Severity::Warning,
      .summary =
          "The host waits for a command that nothing has flushed, or blocks inside a callback.",
      .explanation =
          "A blocking call flushes its own queue only, and polling an event or setting a callback "
          "flushes none. A command that is not flushed may never be submitted. Polling counts when "
          "a thread asks again with no enqueue between. A wait for a callback is no OpenCL call, "
          "and is inferred: the callback wakes the thread that set it, that thread continues right "
          "after it, or the program hangs. A blocking call inside the callback of an event or a "
          "memory object is undefined; it is a note if it had nothing to wait for.",
      .lookAlikes =
          "A flush after the waiting command was enqueued, or by another thread. An implicit "
          "flush: a blocking call, clFinish, clWaitForEvents or clReleaseCommandQueue. User "
          "events. A look at a status between other work. A callback that nothing waits for.",
      .fix =
          "Call clFlush on the queue that the event comes from. In a callback, only signal another "
          "thread.",
      .drivers = "PoCL submits commands at once and hides it. Rusticl 22.3 hangs.",
      .spec = "Flush and Finish; Event Objects",
      .make = makeRule<MissingFlush>};
}

}  // namespace bufscope::rules
