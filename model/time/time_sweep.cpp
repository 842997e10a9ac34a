#include "model/time/time_sweep.h"

#include <algorithm>

#include "model/track/device_events.h"
#include "model/track/process.h"

namespace bufscope {

void TimeSweep::onCallBegin(const Process& /*process*/, const Call& call) {
  if (number(call.thread) >= openCalls_.size()) openCalls_.resize(number(call.thread) + 1);
  OpenCall& open = openCalls_[number(call.thread)];
  if (open.since == kOpenEnd) open = {call.call, call.process, call.time};
}

void TimeSweep::onCallEnd(const Call& call) {
  if (call.isCallback) return;
  lastReturn_ = std::max(lastReturn_, call.end);
  if (OpenCall& open = openCalls_[number(call.thread)]; open.call == call.call) open = {};
  // It is no wait, but the host gets nothing done beside the device either.
  if (!call.blocks && call.end - call.time >= kHoldsHostUp &&
      (call.command || call.action() == wire::Action::Flush))
    add({call.time, call.end}, {TimePart::Host}, nullptr);
  if (!call.blocks || call.status != 0) return;
  add({call.time, call.end}, {.wait = makeLocal<Wait>(Wait{call, call.process, call.end})});
}

void TimeSweep::onEnqueue(const CommandPtr& command) {
  if (command->refused) return;
  while (!untimed_.empty() && (untimed_.front()->timed || untimed_.size() == kMostUntimed))
    untimed_.pop_front();
  untimed_.push_back(command);
}

void TimeSweep::onTimed(const Command& command, Interval interval, bool estimated) {
  add(interval, estimated ? Work{TimePart::Untimed} : sink_.workOf(command),
      command.shared_from_this());
}

void TimeSweep::onObservation(const Observation& seen) {
  if (seen.fact.kind == wire::FactKind::OwnTime) add(seen.when, {TimePart::Checks}, nullptr);
}

void TimeSweep::onCacheRequest(const CacheRequest& request) {
  add(request.when, {TimePart::Cache}, nullptr);
  add(request.when, {TimePart::Host}, nullptr);  // The processor does it, so nothing overlaps.
}

void TimeSweep::onFrameMark(Time time) {
  edges_.push_back({.time = time, .type = Edge::Type::Mark});
  advanceIfDue();
}

void TimeSweep::onProcessEnd(const Process& process) {
  for (OpenCall& open : openCalls_)
    if (open.process == process.info.id) open = {};
}

void TimeSweep::add(Interval interval, Work work, LocalPtr<const Command> command) {
  add(interval, {work, interval.start, std::move(command)});
}

void TimeSweep::add(Interval interval, Stretch stretch) {
  if (freeStretches_.empty()) {
    freeStretches_.push_back(static_cast<std::uint32_t>(stretches_.size()));
    stretches_.emplace_back();
  }
  const std::uint32_t index = freeStretches_.back();
  freeStretches_.pop_back();
  using Type = Edge::Type;
  edges_.push_back({interval.start, stretch.wait ? Type::WaitBegins : Type::Begins, index});
  edges_.push_back(
      {std::max(interval.start, interval.end), stretch.wait ? Type::WaitEnds : Type::Ends, index});
  stretches_[index] = std::move(stretch);
  advanceIfDue();
}

void TimeSweep::advanceIfDue() {
  if (edges_.size() >= advanceAt_) advance(false);
}

Time TimeSweep::settledUntil() {
  std::erase_if(untimed_, [](const CommandPtr& command) { return command->timed; });
  Time time = lastReturn_;
  for (const CommandPtr& command : untimed_) time = std::min(time, command->call.time);
  for (const OpenCall& open : openCalls_) time = std::min(time, open.since);
  return time;
}

void TimeSweep::advance(bool toEnd) {
  const Time until = toEnd ? kOpenEnd : settledUntil();
  std::ranges::stable_sort(edges_, {},
                           [](const Edge& edge) { return std::pair(edge.time, edge.type); });
  auto next = edges_.begin();
  for (; next != edges_.end() &&
         (next->time < until || static_cast<std::size_t>(edges_.end() - next) > kMostEdges / 2);
       ++next)
    pass(*next);
  edges_.erase(edges_.begin(), next);
  advanceAt_ = 2 * edges_.size() + kBatch;
}

void TimeSweep::spendUntil(Time time) {
  if (time <= position_) return;
  const Time duration = time - std::exchange(position_, time);
  const auto runs = [this](TimePart part) { return running_[number(part)] > 0; };
  TimePart part = waits_.empty()            ? TimePart::Host
                  : runs(TimePart::Untimed) ? TimePart::Untimed
                                            : TimePart::Idle;
  for (const TimePart each : {TimePart::Checks, TimePart::OtherCommands, TimePart::Cache,
                              TimePart::Copies, TimePart::Kernels})
    if (runs(each)) part = each;
  sums_[part] += duration;
  if (part < TimePart::Checks && waits_.empty() && !runs(TimePart::Checks) && !runs(TimePart::Host))
    sums_.overlapped += duration;
  if (part == TimePart::OtherCommands && doubt_ != 0) sink_.addDoubtful(doubt_, duration);
}

void TimeSweep::pass(const Edge& edge) {
  spendUntil(edge.time);
  if (edge.type == Edge::Type::Mark) return sink_.addMark(position_, sums_);
  Stretch& stretch = stretches_[edge.stretch];
  if (edge.type == Edge::Type::WaitBegins) {
    stretch.wait->isSplit = edge.time == position_;
    return waits_.push_back(stretch.wait.get());
  }
  if (edge.type == Edge::Type::Begins) {
    ++running_[number(stretch.work.part)];
    if (stretch.work.doubt != 0) doubt_ = stretch.work.doubt;
    return;
  }
  if (stretch.wait) {
    std::erase(waits_, stretch.wait.get());
    sink_.addWait(*stretch.wait, sums_);
  } else {
    --running_[number(stretch.work.part)];
    if (stretch.work.doubt == doubt_) doubt_ = 0;
    if (stretch.command && !waits_.empty()) endCommand(stretch, edge.time);
  }
  stretch = {};
  freeStretches_.push_back(edge.stretch);
}

void TimeSweep::endCommand(const Stretch& stretch, Time end) {
  const Command& command = *stretch.command;
  const ProcessId process = command.queue->info.process;
  for (Wait* wait : waits_) {
    // What a wait did not show to be complete only happened to run beside it.
    if (command.call.call >= wait->call.call || command.knownComplete > wait->end ||
        process != wait->process || end <= wait->call.time)
      continue;
    wait->isSplit &= stretch.work.part != TimePart::Untimed;
    wait->earlier = std::max(wait->earlier, end - wait->call.time);
    const Time ran = end - std::max(stretch.began, wait->call.time);
    if (wait->behind && ran <= wait->behindRan) continue;
    wait->behind = stretch.command;
    wait->behindRan = ran;
  }
}

}  // namespace bufscope
