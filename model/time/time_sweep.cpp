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
  const auto wait = std::make_shared<Wait>(Wait{call, call.process, call.end});
  edges_.push_back({.time = call.time, .type = Edge::Type::WaitBegins, .wait = wait});
  edges_.push_back({.time = call.end, .type = Edge::Type::WaitEnds, .wait = wait});
  advanceIfDue();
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

void TimeSweep::add(Interval interval, Work work, std::shared_ptr<const Command> command) {
  edges_.push_back({interval.start, Edge::Type::Begins, work});
  edges_.push_back({std::max(interval.start, interval.end), Edge::Type::Ends, work, interval.start,
                    std::move(command)});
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
  switch (edge.type) {
    case Edge::Type::WaitBegins:
      edge.wait->isSplit = edge.time == position_;
      waits_.push_back(edge.wait);
      break;
    case Edge::Type::Begins:
      ++running_[number(edge.work.part)];
      if (edge.work.doubt != 0) doubt_ = edge.work.doubt;
      break;
    case Edge::Type::Ends:
      --running_[number(edge.work.part)];
      if (edge.work.doubt == doubt_) doubt_ = 0;
      if (edge.command) endCommand(edge);
      break;
    case Edge::Type::WaitEnds:
      std::erase(waits_, edge.wait);
      sink_.addWait(*edge.wait, sums_);
      break;
    case Edge::Type::Mark:
      sink_.addMark(position_, sums_);
      break;
  }
}

void TimeSweep::endCommand(const Edge& edge) {
  const Command& command = *edge.command;
  for (const std::shared_ptr<Wait>& wait : waits_) {
    // What a wait did not show to be complete only happened to run beside it.
    if (command.call.call >= wait->call.call || command.knownComplete > wait->end ||
        command.queue->info.process != wait->process || edge.time <= wait->call.time)
      continue;
    wait->isSplit &= edge.work.part != TimePart::Untimed;
    wait->earlier = std::max(wait->earlier, edge.time - wait->call.time);
    const Time ran = edge.time - std::max(edge.began, wait->call.time);
    if (wait->behind && ran <= wait->behindRan) continue;
    wait->behind = edge.command;
    wait->behindRan = ran;
  }
}

}  // namespace bufscope
